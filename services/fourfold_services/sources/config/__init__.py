"""What runs: Compose, Kubernetes, Terraform and CI files."""
