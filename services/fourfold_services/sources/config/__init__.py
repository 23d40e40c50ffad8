"""Reads infrastructure configuration: Compose, Kubernetes, Terraform and CI files."""
