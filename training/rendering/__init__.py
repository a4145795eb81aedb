"""TableVision's data pipeline: tables drawn with known boxes, and checked trajectories on them."""
