import planted
from fastapi import APIRouter, FastAPI, Path
from fastapi.responses import JSONResponse
from pydantic import BaseModel

app = FastAPI()
pantry = APIRouter(prefix="/pantry")


class Scores(BaseModel):
    scores: list[float]


@app.exception_handler(ValueError)
def refuse(request, error):
    return JSONResponse({"detail": str(error)}, 400)


@app.post("/average")
def average(body: Scores) -> float:
    return planted.average(body.scores)


@app.get("/greet")
async def greet(name: str, title: str | None = None) -> str:
    return planted.greet(name, title)


@pantry.get("/{item}")
def stock(item: str = Path(examples=["tea"])) -> dict:
    return planted.stock(item)


app.include_router(pantry)
