openapi: 3.0.3
info: {title: Ferry, version: "1"}
servers:
  - url: https://ferry.invalid/v1
paths:
  /crossings/{route}:
    parameters:
      - {name: route, in: path, required: true, schema: {type: string, enum: [north, south, night]}}
    get:
      operationId: get_crossing
      responses:
        200:
          description: The next crossing.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Crossing"}
  /tickets:
    post:
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Ticket"}
      responses:
        201:
          description: The ticket.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Ticket"}
components:
  schemas:
    Crossing:
      type: object
      required: [minutes, notice]
      properties:
        minutes: {type: integer, minimum: 0, exclusiveMinimum: true}
        notice: {type: string, nullable: true}
    Ticket:
      type: object
      required: [id, deck, pin]
      properties:
        id: {type: integer, readOnly: true}
        pin: {type: string, writeOnly: true}
        deck: {type: string, enum: [car, foot, lorry]}
