"""The commonest English words, which say little about who wrote a text."""

# Stored log indexes depend on this list, so changing it takes a migration. Keys store their own partition.
FUNCTION_WORDS = frozenset(
    """
    a about above after again against all also although always am among an and another any are around as at be because
    been before being below between both but by can could d did do does doing don done down during each either even
    ever every few first for from further get had has have having he her here hers herself him himself his how however
    i if in into is it its itself just like ll m made make many may me might more most much must my myself neither
    never new no nor not now of off often on once one only onto or other others our ours ourselves out over own people
    re s same shall she should since so some still such t than that the their theirs them themselves then there
    therefore these they this those though through thus time to too two under until up upon us ve very was way we well
    were what when where whether which while who whom whose why will with within without would yet you your yours
    """.split()  # noqa: SIM905
)
