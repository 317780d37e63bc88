"""What every study file is made of: its keys, their checks, its texts and images, and the frozen study."""
