import yaml

from tests.cluster.support.chart import CHART
from tests.cluster.support.programs import run
from tests.support.data import ROOT

TESTS = ROOT / "deploy" / "alerts.test.yaml"


def test_promtool_passes_the_rules():
    assert "SUCCESS" in run("promtool", "test", "rules", TESTS)


def test_every_alert_is_seen_to_fire():
    (group,) = yaml.safe_load((CHART / "files" / "alerts.yaml").read_text())["groups"]
    cases = [case for test in yaml.safe_load(TESTS.read_text())["tests"] for case in test["alert_rule_test"]]
    fired = {case["alertname"] for case in cases if case.get("exp_alerts")}
    assert fired == {rule["alert"] for rule in group["rules"]}
