"""Small study designs."""

from silversmith.studies.design import Arm, Case, Design, Structure

ARMS = (
    Arm("Hand", ("contour",), minutes=10),
    Arm("Tree", ("watershed",), minutes=2),
    Arm("Front", ("level_set",), minutes=3),
    Arm("All", ("contour", "watershed", "level_set")),
)


def design_of(cases=4, structures=1, arms=2, practice=0, **settings):
    """A complete design whose images are numbers that stand for nothing."""
    return Design(
        cases=tuple(Case(f"case {n}", n, practice=n >= cases) for n in range(cases + practice)),
        structures=tuple(Structure(f"structure {n}") for n in range(structures)),
        arms=ARMS[:arms],
        **settings,
    )
