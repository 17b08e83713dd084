"""The maze's Transformer as a textbook has it, on the same weights: whole sequences, no cache and nothing shared."""

import torch
from torch.nn import functional

from tailmiss.maze.environment import END

FIRST_ACTION, BEGIN = 16, END + 1


def logits(model, prompts, actions):
    """Before each action and after the last. Both inputs have one row for each rollout."""
    tokens = torch.cat([prompts, FIRST_ACTION + functional.pad(actions, (1, 0), value=BEGIN)], 1)
    states = model.tokens(tokens) + model.places.weight[: tokens.shape[1]]
    for block in model.blocks:
        parts = block.project(block.first_norm(states)).chunk(3, -1)
        heads = (part.unflatten(-1, (block.heads, -1)).transpose(1, 2) for part in parts)
        attended = functional.scaled_dot_product_attention(*heads, is_causal=True)
        states = states + block.merge(attended.transpose(1, 2).flatten(2))
        states = states + block.narrow(block.widen(block.second_norm(states)).relu())
    return model.head(states[:, prompts.shape[1] :])


@torch.no_grad()
def generate(model, prompts, n, generator):
    """From the same random numbers as `Transformer.generate`. Finished rollouts leave the batch."""
    rows = prompts.repeat_interleave(n, 0)
    noise = torch.rand(model.longest, len(rows), 1, generator=generator)
    actions, going = torch.full((len(rows), model.longest), END), torch.arange(len(rows))
    for done in range(model.longest):
        chances = logits(model, rows[going], actions[going, :done])[:, -1].softmax(-1)
        actions[going, done] = (chances[:, :-1].cumsum(-1) <= noise[done, going]).sum(-1)
        if not len(going := going[actions[going, done] != END]):
            break
    return actions[:, : done + 1].unflatten(0, (-1, n))
