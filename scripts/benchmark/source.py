"""Seeded Python modules of about 7 KB that import, call and share fields with one another."""

import random

PER_FOLDER = 25
FUNCTIONS = 8
VERBS = ["load", "parse", "merge", "check", "render", "resolve", "collect", "update"]
VOCABULARY = (
    "account address batch buffer cart channel client column coupon cursor device entry event filter folder frame "
    "group header invoice key label ledger member message order packet page payment policy queue record region "
    "report route schema session shipment stream ticket token"
)
NOUNS = VOCABULARY.split()


def name(number: int) -> str:
    """A different name for each number."""
    number, last = divmod(number, len(NOUNS))
    return f"{name(number - 1)}_{NOUNS[last]}" if number else NOUNS[last]


def path(module: int) -> str:
    folder = module // PER_FOLDER
    return f"src/{name(folder // PER_FOLDER)}/{name(folder % PER_FOLDER)}/{name(module)}.py"


def function_name(module: int, index: int) -> str:
    return f"{VERBS[index]}_{name(module)}"


def text(module: int, modules: int, revision: int = 0) -> str:
    """One of `modules` files. Each revision after the first rewrites the body of one function."""
    pick = random.Random(module)
    near = [(module + pick.randint(-PER_FOLDER, PER_FOLDER)) % modules for _ in range(4)]
    imported = [(other, pick.randrange(FUNCTIONS)) for other in [*near, pick.randrange(modules)]]
    callable_names = [function_name(*each) for each in imported]
    limit = f"MAX_{name(module).upper()}"
    lines = [f'"""Keeps each {name(module).replace("_", " ")} in step with its {pick.choice(NOUNS)}."""', ""]
    for other, index in imported:
        lines.append(f"from {path(other)[4:-3].replace('/', '.')} import {function_name(other, index)}")
    lines += ["", f"{limit} = {pick.randrange(1000)}"]
    for index in range(FUNCTIONS):
        rewrites = (revision + FUNCTIONS - 1 - index) // FUNCTIONS
        seed = (rewrites * modules + module) * FUNCTIONS + index
        lines += ["", "", f"def {function_name(module, index)}(context, items):"]
        lines += body(random.Random(seed), callable_names, limit)
    return "\n".join(lines) + "\n"


def body(pick: random.Random, callable_names: list[str], limit: str) -> list[str]:
    lines = ["    results = []"]
    for _ in range(3):
        one, other, third = pick.choices(NOUNS, k=3)
        call = pick.choice(callable_names)
        lines += pick.choice(
            [
                [
                    f"    # Every {one} needs its {other} before the {third} is written.",
                    f"    for {one} in {call}(context, items):",
                    f"        if {one}.{other}_{third} > {limit}:",
                    f'            raise ValueError(f"the {other} of {{{one}}} is over the limit")',
                    f"        results.append({one}.{other})",
                ],
                [
                    f'    {one} = context.{other}s.get("{other}_{third}", {pick.randrange(100)})',
                    f"    if {one} is not None and len(items) < {limit}:",
                    f"        context.{one}_{third} = {call}(context, [{one}])",
                    f"        results.extend(context.{one}_{third})",
                ],
                [
                    "    try:",
                    f"        {one}s = sorted({call}(context, results), key=lambda each: each.{other}_{third})",
                    "    except LookupError as error:",
                    f'        context.log.warning("no {other} for this {third}: %s", error)',
                    "    else:",
                    f"        results += {one}s[:{limit}]",
                ],
            ]
        )
    return [*lines, "    return results"]
