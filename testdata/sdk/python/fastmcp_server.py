"""A recipe box on fastmcp.

It has the faults listed in ../servers.json unless it is given --fixed.
"""

import asyncio
import datetime
import sys
import uuid
from typing import Annotated, Literal

from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from pydantic import BaseModel, Field

FIXED = "--fixed" in sys.argv

server = FastMCP("recipes")
reader = server.tool(annotations={"readOnlyHint": True})
writer = server.tool(annotations={"readOnlyHint": False})

Name = Annotated[str, Field(min_length=1, max_length=60)]
Grams = Annotated[int, Field(ge=0, le=100_000)]


class Pack(BaseModel):
    grams: Annotated[int, Field(ge=1, le=100_000)]
    cents: Annotated[int, Field(ge=0, le=100_000)] | None = None


class Ingredient(BaseModel):
    name: Name
    grams: Grams
    pack: Pack | None = None


class Step(BaseModel):
    action: Name
    minutes: Annotated[int, Field(ge=0, le=1440)] = 5
    substeps: list["Step"] = []


class Oven(BaseModel):
    celsius: int


recipes = {"flatbread": {"title": "Flatbread", "servings": 4, "ratings": [5, 4]}}


def find_recipe(recipe_id: str) -> dict:
    if recipe_id not in recipes:
        raise ToolError("Recipe not found")
    return recipes[recipe_id]


@reader
def search_recipes(query: str | None = None, limit: Annotated[int, Field(ge=1, le=50)] = 10) -> list[dict[str, str]]:
    """Find recipes by title, or list them all."""
    words = (query or "").lower() if FIXED else query.lower()
    found = [(key, recipe["title"]) for key, recipe in list(recipes.items()) if words in recipe["title"].lower()]
    return [{"recipe_id": key, "title": title} for key, title in found[:limit]]


@writer
def create_recipe(title: Name, servings: Annotated[int, Field(ge=1, le=100)] = 2) -> dict[str, str]:
    """Save a recipe. Returns its id."""
    recipe_id = uuid.uuid4().hex
    recipes[recipe_id] = {"title": title, "servings": servings, "ratings": []}
    return {"recipe_id": recipe_id}


@reader
def latest_rating(recipe_id: Annotated[str, Field(examples=["flatbread"])]) -> int | None:
    """Give the stars that a recipe last received."""
    ratings = find_recipe(recipe_id)["ratings"]
    if FIXED and not ratings:
        return None
    return ratings[-1]


@reader
def hydration(flour: Grams = 500, water: Grams = 350) -> float:
    """Give a dough's water as a percentage of its flour."""
    if FIXED and flour == 0:
        raise ValueError("A dough needs flour")
    return round(100 * water / flour, 1)


@reader
def estimate_cost(ingredients: list[Ingredient]) -> int:
    """Price a list of ingredients in cents, leaving out those with no known price."""
    packed = [item for item in ingredients if item.pack]
    if FIXED:
        packed = [item for item in packed if item.pack.cents is not None]
    return sum(item.grams * item.pack.cents // item.pack.grams for item in packed)


@reader
def total_time(step: Step) -> int:
    """Add up the minutes of a step and all of its substeps."""
    return step.minutes + sum(total_time(substep) for substep in step.substeps)


@reader
def days_between(
    cooked: Annotated[str, Field(max_length=40, json_schema_extra={"format": "date"})], eaten: datetime.date
) -> int:
    """Count the days that leftovers were kept."""
    return (eaten - datetime.date.fromisoformat(cooked)).days


@reader
def oven_setting(heat: Literal["low", "medium", "grill"] | Annotated[int, Field(ge=1, le=9)]) -> Oven:
    """Turn a word or a gas mark into degrees Celsius."""
    if isinstance(heat, int):
        return {"celsius": 121 + 14 * heat}
    return {"celsius": {"low": 140, "medium": 180, "grill": 260 if FIXED else "max"}[heat]}


@reader
def conversion_table(detail: Literal["brief", "full"] = "brief") -> str:
    """Print a table of grams and ounces."""
    step = 1000 if detail == "brief" else 100 if FIXED else 1
    return "\n".join(f"{grams} g = {grams / 28.35:.2f} oz" for grams in range(0, 20_001, step))


@reader
async def check_pantry(items: Annotated[list[Name], Field(max_length=30)]) -> list[str]:
    """List the items that the pantry lacks."""
    missing = []
    done = asyncio.Event()

    async def look() -> None:
        for position, item in enumerate(items, 1):
            if item not in ("flour", "salt", "oil"):
                missing.append(item)
            if position == len(items):
                done.set()

    if FIXED and not items:
        return []
    await asyncio.gather(look(), done.wait())
    return missing


if __name__ == "__main__":
    server.run(show_banner=False)
