"""Plan a study from a pilot: power and cost against blocks and participants per block."""

from analysis.power.planning import Plan, plan

__all__ = ["Plan", "plan"]
