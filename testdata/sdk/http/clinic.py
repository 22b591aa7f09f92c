"""A vet's clinic on FastAPI, which publishes OpenAPI 3.1: python clinic.py PORT.

FIXED=1 takes the faults out.
"""

import os
import sys
from typing import Annotated, Literal

import uvicorn
from fastapi import Cookie, FastAPI, Form, Header, HTTPException, Query, UploadFile
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

FIXED = os.environ.get("FIXED") == "1"

app = FastAPI(generate_unique_id_function=lambda route: route.name)
Name = Annotated[str, Field(min_length=1, max_length=40)]


class Owner(BaseModel):
    name: Name
    referred_by: "Owner | None" = None


class Pet(BaseModel):
    name: Name
    species: Literal["cat", "dog", "rabbit"]
    owner: Owner | None = None


class Hours(BaseModel):
    opens: int


pets: dict[int, Pet] = {1: Pet(name="Biscuit", species="cat")}
fees = {"cat": 40, "dog": 55} | ({"rabbit": 30} if FIXED else {})


@app.get("/pets")
async def list_pets(
    species: Annotated[list[Literal["cat", "dog"]] | None, Query()] = None,
    x_branch: Annotated[str, Header(max_length=20)] = "main",
    theme: Annotated[str | None, Cookie()] = None,
) -> list[int]:
    return [id for id, pet in pets.items() if not species or pet.species in species][:20]


@app.get("/pets/{pet_id}")
async def get_pet(pet_id: int) -> Pet:
    if pet_id not in pets:
        raise HTTPException(404, "'NoneType' object has no attribute 'name'")
    return pets[pet_id]


@app.post("/pets", status_code=201)
async def add_pet(pet: Pet) -> dict[str, int]:
    fee = fees[pet.species]  # fault: add_pet exception KeyError
    pets[len(pets) + 1] = pet
    return {"pet_id": len(pets), "fee": fee}


@app.get("/doses")
async def split_dose(days: Annotated[int, Query(ge=0, le=30)]) -> float:
    if FIXED and days == 0:
        raise HTTPException(422, "A course takes at least a day")
    return 100 / days  # fault: split_dose exception ZeroDivisionError


@app.get("/hours/{day}", response_model=Hours)
async def get_hours(day: Literal["monday", "sunday"]) -> JSONResponse:
    closed = day == "sunday" and not FIXED
    return JSONResponse({"opens": None if closed else 9})  # fault: get_hours bad-output


@app.post("/reviews")
async def add_review(stars: Annotated[int, Form(ge=1, le=5)], by: Annotated[str, Form(max_length=40)]) -> int:
    return stars


@app.post("/scans")
async def add_scan(scan: UploadFile, caption: Annotated[str, Form(max_length=40)] = "") -> int:
    return len(await scan.read())


if __name__ == "__main__":
    uvicorn.run(app, port=int(sys.argv[1]), access_log=False)
