"""Put anyone's solver through a suite of problems, and name its bug."""
