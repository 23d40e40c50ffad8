FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/fourfold && /opt/fourfold/bin/pip install --no-cache-dir '/source[llm]'

FROM python:3.11-slim
# `fourfold ingest` reads a repository's history with git.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 10001 fourfold
COPY --from=build /opt/fourfold /opt/fourfold
ENV PATH=/opt/fourfold/bin:$PATH
USER 10001
WORKDIR /home/fourfold
# The embedding model is downloaded here on first use. A volume takes this folder's owner.
RUN mkdir .cache
EXPOSE 8000
ENTRYPOINT ["fourfold"]
CMD ["--help"]
