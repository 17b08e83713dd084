def table_of(groups):
    """Each step's and prompt's rollouts and correct ones."""
    keys = [(groups.steps[step], groups.ids[prompt]) for step, prompt in zip(groups.step, groups.prompt, strict=True)]
    assert len(set(keys)) == len(keys)
    return dict(zip(keys, zip(groups.n.tolist(), groups.c.tolist(), strict=True), strict=True))
