"""The default method, for the roles assistive and creative."""

import re

from provenance.roles.decision import RoleDecision, RoleSource, Turns

ROLES = ASSISTIVE, CREATIVE = "assistive", "creative"


def classify(request: str, context: Turns = ()) -> RoleDecision:
    opening = request[:60].lower()
    if re.search(r"\b(edit|improve|proofread|revise|summari[sz]e|fix|shorter|rewrite)\b", opening):
        return RoleDecision(ASSISTIVE, 0.9, RoleSource.CLASSIFIER)
    if re.search(r"\b(compose|create|draft|generate|write|explain|describe|continue|tell|another)\b", opening):
        return RoleDecision(CREATIVE, 0.9, RoleSource.CLASSIFIER)
    return RoleDecision(ASSISTIVE, 0.5, RoleSource.UNSURE)
