import pytest

from tdab_behave.agents.headless.faults import service_fault


@pytest.mark.parametrize(
    ("complaint", "status", "kind"),
    [
        ("API Error: Request rejected (429)", 429, "rate limit"),
        ("Overloaded", 529, "rate limit"),
        ("unexpected status 503 Service Unavailable", None, "transient"),
        ("Connection error.", None, "transient"),
        ("You exceeded your current quota", 429, "permanent"),
        ("You exceeded your current quota, check your billing details. Please retry in 23.5s.", 429, "rate limit"),
        ("You have exhausted your capacity on this model. Your quota will reset after 9h.", None, "permanent"),
        ("You've hit your weekly limit", 429, "permanent"),
        ("Invalid API key · Please run /login", None, "permanent"),
        ("[API Error: models/gemini-x is not found for API version v1beta]", None, "permanent"),
        ("API Error: 404 no such model", None, "permanent"),
    ],
)
def test_a_complaint_tells_whether_to_wait_try_again_or_give_up(complaint, status, kind):
    fault = service_fault(complaint, status)
    assert ("rate limit" if fault.rate_limited else "transient" if fault.transient else "permanent") == kind
