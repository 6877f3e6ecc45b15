"""Load, validate, match and rank rules."""

from jetdoctor.engine.derive import derive
from jetdoctor.engine.loader import load_rules
from jetdoctor.engine.ranking import Verdict, judge_host, judge_runs
from jetdoctor.engine.rule import Example, Rule, RuleSet

__all__ = ["Example", "Rule", "RuleSet", "Verdict", "derive", "judge_host", "judge_runs", "load_rules"]
