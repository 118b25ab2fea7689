openapi: 3.1.0
info: {title: Library, version: "1"}
servers: [{url: "https://new.example.test"}]
paths:
  /readers/{name}:
    put:
      operationId: putReader
      parameters:
        - {name: name, in: path, required: true, style: matrix, schema: {type: string}}
      requestBody:
        content:
          application/vnd.api+json:
            schema:
              type: object
              properties:
                kind: {const: reader}
                age: {type: [integer, "null"], exclusiveMinimum: 5}
                home: {$ref: "#/components/schemas/Place", description: Where they live.}
                password: {type: string}
              anyOf: [{required: [kind]}, {required: [kind, home]}]
      responses:
        "204": {description: Done}
webhooks:
  overdue:
    post:
      responses:
        "204": {description: Done}
components:
  schemas:
    Place: {type: string, description: A town.}
