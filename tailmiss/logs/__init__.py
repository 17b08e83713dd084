"""Read the rollout logs that trainers, harnesses and scripts write. See docs/logs.md."""
