import pytest

from fourfold_services.sources.code.outline import outline_of

#: Each comment's text is the symbol that it must be given.
FILES = {
    "pool.py": '''"""the file"""
class Pool(Base):
    """Pool"""
    #: Pool.size
    size: int = 4
    # Pool.acquire
    @retry(
        3,
    )
    async def acquire(
        self,
    ) -> None:
        """Pool.acquire"""
        wait(5)  # Pool.acquire
''',
    "pool.go": """// the file
package pool
const (
	// MaxIdle
	MaxIdle = 4
)
type Pool struct {
	// Pool.idle
	idle []Conn
}
// Pool.Acquire
func (p *Pool[T]) Acquire(
	ctx Context,
) error {
	// Pool.Acquire
	return wait(5)
}
""",
    "pool.rs": """impl<T: Into<Conn>> Drop for Pool<T>
where
    T: Send,
{
    /// Pool.acquire
    #[inline]
    pub(crate) async fn acquire(&self) {
        // Pool.acquire
        wait(5);
    }
}
enum State {
    /// State.Idle
    Idle,
}
""",
    "pool.c": """/* MAX_IDLE */
#define MAX_IDLE 4
typedef struct {
    int idle;
    /* pool_t */
} pool_t;
/* pool_acquire */
static struct conn *
pool_acquire(struct pool *p,
             int wait)
{
#ifdef SLOW
retry:
    /* pool_acquire */
    struct conn c = next(p);
#endif
}
""",
    "pool.rb": """module Db
  class Pool < Base
    # Db.Pool.open?
    def self.open?(name)
      wait 5
    rescue Late
      # Db.Pool.open?
      retry
    end
  end
end
""",
    "pool.ts": """export class Pool {
  /** Pool.acquire */
  async acquire<T>({wait}: Options): Promise<T> {
    // Pool.acquire
    if (wait) {
      sleep(5);
    }
  }
}
export const drain = async (
  pool: Pool,
): Promise<void> => {
  // drain
  pool.close();
};
interface Options {
  /** Options.wait */
  readonly wait?: boolean;
}
""",
    "Pool.java": """public final class Pool<T> implements Closeable
{
   // Pool.idle
   private final List<T> idle = new ArrayList<>();
   /** Pool.acquire */
   @Override
   public T acquire(final long wait) throws Late
   {
      // Pool.acquire
      return next(wait);
   }
}
""",
    "pool.sh": "drain() {\n  # drain\n  sleep 5\n}\n",
    "Makefile": "# dist\n.PHONY: dist\ndist: build\n\t# dist\n\ttar c .\n",
    "pool.tf": 'resource "aws_db" "pool" {\n  # aws_db.pool\n  size = 4\n}\n',
    "values.yaml": """pool:
  # pool.size
  size: 4
  env:
  - name: MTU
    value: "1450" # pool.env.MTU.value
  start: |
    if: it can
    # pool.start
    sleep 5
""",
    "pool.toml": "[tool.pool]\n# tool.pool.size\nsize = 4\n",
    "pool.ini": "[pool]\n; pool.size\nsize = 4\n",
    "tsconfig.json": '{\n  "pool": {\n    // pool.size\n    "size": 4\n  }\n}\n',
    "pom.xml": "<project>\n  <!-- project.size -->\n  <size>4</size>\n</project>\n",
}


@pytest.mark.parametrize("path", FILES)
def test_a_comment_has_the_symbol_that_it_precedes_or_lies_in(path: str) -> None:
    # A lone word in a configuration file would be taken for a value that is commented out.
    marks = ("# ", "; ", "// ", "<!-- ")
    text = FILES[path]
    for mark in marks if path.endswith(("ml", "ini", "json", "tf")) else ():
        text = text.replace(mark, f"{mark}about ")
    outline = outline_of(path, text)
    assert outline and outline.comments
    stated = [comment.text.removeprefix("about ") for comment in outline.comments]
    assert [comment.symbol or "the file" for comment in outline.comments] == stated
    assert len(stated) == len(outline.scanned.comments)


@pytest.mark.parametrize(
    ("path", "name", "lines"),
    [
        ("pool.py", "acquire", (10, 14)),
        ("pool.go", "Pool.Acquire", (12, 17)),
        ("pool.rs", "Pool::acquire", (7, 10)),
        ("pool.c", "pool_acquire", (8, 17)),
        ("pool.rb", "Pool#open?", (4, 9)),
        ("pool.ts", "drain", (10, 15)),
        ("values.yaml", "pool.env", (4, 6)),
    ],
)
def test_a_symbol_is_found_by_its_name(path: str, name: str, lines: tuple[int, int]) -> None:
    outline = outline_of(path, FILES[path].replace("\n", "\r\n"))
    assert outline and [(s.first, s.last) for s in outline.symbols_named(name)] == [lines]


def test_code_that_is_commented_out_goes_and_its_reason_stays() -> None:
    text = (
        "# retry(3)\n# limit = 5\nx()\n# Too slow on NFS:\n# sync(all)\n"
        "y()  # noqa: E1 - It is old.\n"
    )
    outline = outline_of("a.py", text)
    assert outline
    assert [(c.text, c.stands_on) for c in outline.comments] == [
        ("Too slow on NFS:\nsync(all)", (6, 6)),
        ("It is old.", (6, 6)),
    ]
