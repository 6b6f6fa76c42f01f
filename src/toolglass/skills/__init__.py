"""Skills: instructions, reference files and tools for a kind of task, in the Agent Skills format."""

from toolglass.skills.folder import SkillError
from toolglass.skills.loading import bundled_names, load_skills
from toolglass.skills.skill import Skill

__all__ = ["Skill", "SkillError", "bundled_names", "load_skills"]
