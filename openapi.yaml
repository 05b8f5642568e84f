openapi: 3.0.3
info:
  title: joinmap
  version: "1"
  description: |
    Declare joins once, and query through them at the speed of an array lookup.

    Names keep their case and match in any. A change is all or nothing. Unknown JSON fields and query parameters are
    errors. Every error is an RFC 9457 problem with a stable `code`.
servers:
  - url: http://127.0.0.1:8080
security:
  - bearer: []

paths:
  /v1/schemas:
    get:
      operationId: listSchemas
      tags: [schemas]
      summary: List the schemas that the caller may view
      parameters:
        - {$ref: "#/components/parameters/PageLimit"}
        - {$ref: "#/components/parameters/Cursor"}
      responses:
        "200":
          description: One page.
          content:
            application/json: {schema: {$ref: "#/components/schemas/SchemaList"}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/schemas/{schema}:
    parameters:
      - {$ref: "#/components/parameters/SchemaName"}
    get:
      operationId: getSchema
      tags: [schemas]
      summary: Read a schema
      parameters:
        - {$ref: "#/components/parameters/IfNoneMatch"}
      responses:
        "200":
          description: The definition as it was written, with its status.
          headers: {ETag: {$ref: "#/components/headers/ETag"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/Schema"}}
        "304": {description: The ETag is one that If-None-Match lists.}
        default: {$ref: "#/components/responses/Failure"}
    put:
      operationId: putSchema
      tags: [schemas]
      summary: Create or replace a schema
      description: The creator owns it.
      parameters:
        - {$ref: "#/components/parameters/DryRun"}
        - {$ref: "#/components/parameters/Prefer"}
        - {$ref: "#/components/parameters/IfMatch"}
        - {$ref: "#/components/parameters/IfNoneMatch"}
      requestBody:
        content:
          application/json: {schema: {$ref: "#/components/schemas/Schema"}}
      responses:
        "200":
          description: Changed; or, for a dry run, the plan.
          headers: {ETag: {$ref: "#/components/headers/ETag"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/Schema"}}
            application/vnd.joinmap.plan+json: {schema: {$ref: "#/components/schemas/BuildPlan"}}
        "201":
          description: Created.
          headers: {ETag: {$ref: "#/components/headers/ETag"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/Schema"}}
        "202": {$ref: "#/components/responses/Accepted"}
        default: {$ref: "#/components/responses/Failure"}
    delete:
      operationId: deleteSchema
      tags: [schemas]
      summary: Delete a schema
      description: A schema that has tables is `in_use` without `drop`.
      parameters:
        - {$ref: "#/components/parameters/DryRun"}
        - {$ref: "#/components/parameters/Prefer"}
        - {$ref: "#/components/parameters/IfMatch"}
        - {$ref: "#/components/parameters/Drop"}
      responses:
        "200": {$ref: "#/components/responses/Planned"}
        "202": {$ref: "#/components/responses/Accepted"}
        "204": {description: Deleted.}
        default: {$ref: "#/components/responses/Failure"}
  /v1/schemas/{schema}/model:
    parameters:
      - {$ref: "#/components/parameters/SchemaName"}
    get:
      operationId: getModel
      tags: [schemas]
      summary: Read all the definitions of a schema
      parameters:
        - {$ref: "#/components/parameters/IfNoneMatch"}
      responses:
        "200":
          description: The definitions as they were written, with their statuses.
          headers: {ETag: {$ref: "#/components/headers/ETag"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/Model"}}
        "304": {description: The ETag is one that If-None-Match lists.}
        default: {$ref: "#/components/responses/Failure"}
    put:
      operationId: putModel
      tags: [schemas]
      summary: Replace all the definitions of a schema in one change
      description: What it omits is deleted. Omitting a table that has uploaded rows is `in_use` without `drop`.
      parameters:
        - {$ref: "#/components/parameters/DryRun"}
        - {$ref: "#/components/parameters/Prefer"}
        - {$ref: "#/components/parameters/IfMatch"}
        - {$ref: "#/components/parameters/IfNoneMatch"}
        - {$ref: "#/components/parameters/Drop"}
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/Model"}}
      responses:
        "200":
          description: Changed; or, for a dry run, the plan.
          headers: {ETag: {$ref: "#/components/headers/ETag"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/Model"}}
            application/vnd.joinmap.plan+json: {schema: {$ref: "#/components/schemas/BuildPlan"}}
        "202": {$ref: "#/components/responses/Accepted"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/schemas/{schema}/tables:
    parameters:
      - {$ref: "#/components/parameters/SchemaName"}
    get:
      operationId: listTables
      tags: [tables]
      summary: List a schema's tables
      parameters:
        - {$ref: "#/components/parameters/PageLimit"}
        - {$ref: "#/components/parameters/Cursor"}
      responses:
        "200":
          description: One page.
          content:
            application/json: {schema: {$ref: "#/components/schemas/TableList"}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/schemas/{schema}/tables/{table}:
    parameters:
      - {$ref: "#/components/parameters/SchemaName"}
      - {$ref: "#/components/parameters/TableName"}
    get:
      operationId: getTable
      tags: [tables]
      summary: Read a table
      parameters:
        - {$ref: "#/components/parameters/IfNoneMatch"}
      responses:
        "200":
          description: The definition as it was written, with its status.
          headers: {ETag: {$ref: "#/components/headers/ETag"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/Table"}}
        "304": {description: The ETag is one that If-None-Match lists.}
        default: {$ref: "#/components/responses/Failure"}
    put:
      operationId: putTable
      tags: [tables]
      summary: Create or replace a table
      description: The table keeps its uploaded rows, joins and formulas.
      parameters:
        - {$ref: "#/components/parameters/DryRun"}
        - {$ref: "#/components/parameters/Prefer"}
        - {$ref: "#/components/parameters/IfMatch"}
        - {$ref: "#/components/parameters/IfNoneMatch"}
        - {$ref: "#/components/parameters/Drop"}
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/Table"}}
      responses:
        "200":
          description: Changed; or, for a dry run, the plan.
          headers: {ETag: {$ref: "#/components/headers/ETag"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/Table"}}
            application/vnd.joinmap.plan+json: {schema: {$ref: "#/components/schemas/BuildPlan"}}
        "201":
          description: Created.
          headers: {ETag: {$ref: "#/components/headers/ETag"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/Table"}}
        "202": {$ref: "#/components/responses/Accepted"}
        default: {$ref: "#/components/responses/Failure"}
    delete:
      operationId: deleteTable
      tags: [tables]
      summary: Delete a table
      description: A table that other definitions read is `in_use`.
      parameters:
        - {$ref: "#/components/parameters/DryRun"}
        - {$ref: "#/components/parameters/Prefer"}
        - {$ref: "#/components/parameters/IfMatch"}
        - {$ref: "#/components/parameters/Drop"}
      responses:
        "200": {$ref: "#/components/responses/Planned"}
        "202": {$ref: "#/components/responses/Accepted"}
        "204": {description: Deleted.}
        default: {$ref: "#/components/responses/Failure"}
  /v1/schemas/{schema}/tables/{table}/data:
    parameters:
      - {$ref: "#/components/parameters/SchemaName"}
      - {$ref: "#/components/parameters/TableName"}
    put:
      operationId: putData
      tags: [tables]
      summary: Replace a table's rows with a file's
      description: Creates the table if need be.
      parameters:
        - {$ref: "#/components/parameters/FileFormat"}
        - {$ref: "#/components/parameters/DryRun"}
        - {$ref: "#/components/parameters/Prefer"}
        - {$ref: "#/components/parameters/IfMatch"}
        - {$ref: "#/components/parameters/IfNoneMatch"}
      requestBody:
        required: true
        content:
          application/octet-stream: {schema: {type: string, format: binary}}
      responses:
        "200":
          description: Changed; or, for a dry run, the plan.
          headers: {ETag: {$ref: "#/components/headers/ETag"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/Table"}}
            application/vnd.joinmap.plan+json: {schema: {$ref: "#/components/schemas/BuildPlan"}}
        "201":
          description: Created.
          headers: {ETag: {$ref: "#/components/headers/ETag"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/Table"}}
        "202": {$ref: "#/components/responses/Accepted"}
        default: {$ref: "#/components/responses/Failure"}
    post:
      operationId: appendData
      tags: [tables]
      summary: Append a file's rows to a table
      description: Columns are matched by name.
      parameters:
        - {$ref: "#/components/parameters/FileFormat"}
        - {$ref: "#/components/parameters/DryRun"}
        - {$ref: "#/components/parameters/Prefer"}
        - {$ref: "#/components/parameters/IfMatch"}
      requestBody:
        required: true
        content:
          application/octet-stream: {schema: {type: string, format: binary}}
      responses:
        "200":
          description: Changed; or, for a dry run, the plan.
          headers: {ETag: {$ref: "#/components/headers/ETag"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/Table"}}
            application/vnd.joinmap.plan+json: {schema: {$ref: "#/components/schemas/BuildPlan"}}
        "202": {$ref: "#/components/responses/Accepted"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/schemas/{schema}/uploads:
    parameters:
      - {$ref: "#/components/parameters/SchemaName"}
    post:
      operationId: createUpload
      tags: [tables]
      summary: Stage a file
      description: A table whose `upload` names it takes its rows in that same change.
      parameters:
        - {$ref: "#/components/parameters/FileFormat"}
      requestBody:
        required: true
        content:
          application/octet-stream: {schema: {type: string, format: binary}}
      responses:
        "201":
          description: Staged.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Upload"}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/schemas/{schema}/loads:
    parameters:
      - {$ref: "#/components/parameters/SchemaName"}
    post:
      operationId: createLoad
      tags: [tables]
      summary: Read sources again
      parameters:
        - {$ref: "#/components/parameters/DryRun"}
        - {$ref: "#/components/parameters/Prefer"}
      requestBody:
        content:
          application/json: {schema: {$ref: "#/components/schemas/Load"}}
      responses:
        "200":
          description: What was rebuilt; or, for a dry run, the plan.
          content:
            application/json: {schema: {$ref: "#/components/schemas/BuildPlan"}}
            application/vnd.joinmap.plan+json: {schema: {$ref: "#/components/schemas/BuildPlan"}}
        "202": {$ref: "#/components/responses/Accepted"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/schemas/{schema}/joins:
    parameters:
      - {$ref: "#/components/parameters/SchemaName"}
    get:
      operationId: listSchemaJoins
      tags: [joins]
      summary: List the joins whose child or parent is in a schema
      parameters:
        - {$ref: "#/components/parameters/PageLimit"}
        - {$ref: "#/components/parameters/Cursor"}
      responses:
        "200":
          description: One page.
          content:
            application/json: {schema: {$ref: "#/components/schemas/JoinList"}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/schemas/{schema}/tables/{table}/joins:
    parameters:
      - {$ref: "#/components/parameters/SchemaName"}
      - {$ref: "#/components/parameters/TableName"}
    get:
      operationId: listJoins
      tags: [joins]
      summary: List the joins whose child is a table
      parameters:
        - {$ref: "#/components/parameters/PageLimit"}
        - {$ref: "#/components/parameters/Cursor"}
      responses:
        "200":
          description: One page.
          content:
            application/json: {schema: {$ref: "#/components/schemas/JoinList"}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/schemas/{schema}/tables/{table}/joins/{join}:
    parameters:
      - {$ref: "#/components/parameters/SchemaName"}
      - {$ref: "#/components/parameters/TableName"}
      - {$ref: "#/components/parameters/JoinName"}
    get:
      operationId: getJoin
      tags: [joins]
      summary: Read a join
      parameters:
        - {$ref: "#/components/parameters/IfNoneMatch"}
      responses:
        "200":
          description: The definition as it was written, with its status.
          headers: {ETag: {$ref: "#/components/headers/ETag"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/Join"}}
        "304": {description: The ETag is one that If-None-Match lists.}
        default: {$ref: "#/components/responses/Failure"}
    put:
      operationId: putJoin
      tags: [joins]
      summary: Create or replace a join
      parameters:
        - {$ref: "#/components/parameters/DryRun"}
        - {$ref: "#/components/parameters/Prefer"}
        - {$ref: "#/components/parameters/IfMatch"}
        - {$ref: "#/components/parameters/IfNoneMatch"}
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/Join"}}
      responses:
        "200":
          description: Changed; or, for a dry run, the plan.
          headers: {ETag: {$ref: "#/components/headers/ETag"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/Join"}}
            application/vnd.joinmap.plan+json: {schema: {$ref: "#/components/schemas/BuildPlan"}}
        "201":
          description: Created.
          headers: {ETag: {$ref: "#/components/headers/ETag"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/Join"}}
        "202": {$ref: "#/components/responses/Accepted"}
        default: {$ref: "#/components/responses/Failure"}
    delete:
      operationId: deleteJoin
      tags: [joins]
      summary: Delete a join
      parameters:
        - {$ref: "#/components/parameters/DryRun"}
        - {$ref: "#/components/parameters/Prefer"}
        - {$ref: "#/components/parameters/IfMatch"}
      responses:
        "200": {$ref: "#/components/responses/Planned"}
        "202": {$ref: "#/components/responses/Accepted"}
        "204": {description: Deleted.}
        default: {$ref: "#/components/responses/Failure"}
  /v1/schemas/{schema}/tables/{table}/formulas:
    parameters:
      - {$ref: "#/components/parameters/SchemaName"}
      - {$ref: "#/components/parameters/TableName"}
    get:
      operationId: listFormulas
      tags: [formulas]
      summary: List a table's formulas and measures
      parameters:
        - {$ref: "#/components/parameters/PageLimit"}
        - {$ref: "#/components/parameters/Cursor"}
      responses:
        "200":
          description: One page.
          content:
            application/json: {schema: {$ref: "#/components/schemas/FormulaList"}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/schemas/{schema}/tables/{table}/formulas/{formula}:
    parameters:
      - {$ref: "#/components/parameters/SchemaName"}
      - {$ref: "#/components/parameters/TableName"}
      - {$ref: "#/components/parameters/FormulaName"}
    get:
      operationId: getFormula
      tags: [formulas]
      summary: Read a formula or measure
      parameters:
        - {$ref: "#/components/parameters/IfNoneMatch"}
      responses:
        "200":
          description: The definition as it was written, with its status.
          headers: {ETag: {$ref: "#/components/headers/ETag"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/Formula"}}
        "304": {description: The ETag is one that If-None-Match lists.}
        default: {$ref: "#/components/responses/Failure"}
    put:
      operationId: putFormula
      tags: [formulas]
      summary: Create or replace a formula or measure
      parameters:
        - {$ref: "#/components/parameters/DryRun"}
        - {$ref: "#/components/parameters/Prefer"}
        - {$ref: "#/components/parameters/IfMatch"}
        - {$ref: "#/components/parameters/IfNoneMatch"}
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/Formula"}}
      responses:
        "200":
          description: Changed; or, for a dry run, the plan.
          headers: {ETag: {$ref: "#/components/headers/ETag"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/Formula"}}
            application/vnd.joinmap.plan+json: {schema: {$ref: "#/components/schemas/BuildPlan"}}
        "201":
          description: Created.
          headers: {ETag: {$ref: "#/components/headers/ETag"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/Formula"}}
        "202": {$ref: "#/components/responses/Accepted"}
        default: {$ref: "#/components/responses/Failure"}
    delete:
      operationId: deleteFormula
      tags: [formulas]
      summary: Delete a formula or measure
      parameters:
        - {$ref: "#/components/parameters/DryRun"}
        - {$ref: "#/components/parameters/Prefer"}
        - {$ref: "#/components/parameters/IfMatch"}
      responses:
        "200": {$ref: "#/components/responses/Planned"}
        "202": {$ref: "#/components/responses/Accepted"}
        "204": {description: Deleted.}
        default: {$ref: "#/components/responses/Failure"}
  /v1/schemas/{schema}/query:
    parameters:
      - {$ref: "#/components/parameters/SchemaName"}
    post:
      operationId: runQuery
      tags: [queries]
      summary: Run a query
      parameters:
        - {$ref: "#/components/parameters/AnswerFormat"}
        - {$ref: "#/components/parameters/Explain"}
        - {$ref: "#/components/parameters/Raw"}
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/Query"}}
      responses:
        "200":
          description: The answer, streamed. If it fails midway, the connection is aborted.
          content:
            application/json:
              schema:
                anyOf:
                  - {$ref: "#/components/schemas/QueryResult"}
                  - {$ref: "#/components/schemas/Explanation"}
                  - {type: array, items: {type: object}}
            text/csv: {schema: {type: string}}
            application/vnd.apache.arrow.stream: {schema: {type: string, format: binary}}
            application/vnd.apache.parquet: {schema: {type: string, format: binary}}
            application/vnd.openxmlformats-officedocument.spreadsheetml.sheet: {schema: {type: string, format: binary}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/schemas/{schema}/grants:
    parameters:
      - {$ref: "#/components/parameters/SchemaName"}
    get:
      operationId: listGrants
      tags: [access]
      summary: List a schema's grants
      parameters:
        - {$ref: "#/components/parameters/PageLimit"}
        - {$ref: "#/components/parameters/Cursor"}
      responses:
        "200":
          description: One page.
          content:
            application/json: {schema: {$ref: "#/components/schemas/GrantList"}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/schemas/{schema}/grants/users:
    parameters:
      - {$ref: "#/components/parameters/SchemaName"}
    get:
      operationId: listUserGrants
      tags: [access]
      summary: List a schema's grants to users
      parameters:
        - {$ref: "#/components/parameters/PageLimit"}
        - {$ref: "#/components/parameters/Cursor"}
      responses:
        "200":
          description: One page.
          content:
            application/json: {schema: {$ref: "#/components/schemas/GrantList"}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/schemas/{schema}/grants/users/{user}:
    parameters:
      - {$ref: "#/components/parameters/SchemaName"}
      - {$ref: "#/components/parameters/UserName"}
    get:
      operationId: getUserGrant
      tags: [access]
      summary: Read a user's right on a schema
      parameters:
        - {$ref: "#/components/parameters/IfNoneMatch"}
      responses:
        "200":
          description: As it was written.
          headers: {ETag: {$ref: "#/components/headers/ETag"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/Grant"}}
        "304": {description: The ETag is one that If-None-Match lists.}
        default: {$ref: "#/components/responses/Failure"}
    put:
      operationId: putUserGrant
      tags: [access]
      summary: Create or replace a user's right on a schema
      parameters:
        - {$ref: "#/components/parameters/IfMatch"}
        - {$ref: "#/components/parameters/IfNoneMatch"}
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/Grant"}}
      responses:
        "200":
          description: Changed.
          headers: {ETag: {$ref: "#/components/headers/ETag"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/Grant"}}
        "201":
          description: Created.
          headers: {ETag: {$ref: "#/components/headers/ETag"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/Grant"}}
        default: {$ref: "#/components/responses/Failure"}
    delete:
      operationId: deleteUserGrant
      tags: [access]
      summary: Delete a user's right on a schema
      parameters:
        - {$ref: "#/components/parameters/IfMatch"}
      responses:
        "204": {description: Deleted.}
        default: {$ref: "#/components/responses/Failure"}
  /v1/schemas/{schema}/grants/groups:
    parameters:
      - {$ref: "#/components/parameters/SchemaName"}
    get:
      operationId: listGroupGrants
      tags: [access]
      summary: List a schema's grants to groups
      parameters:
        - {$ref: "#/components/parameters/PageLimit"}
        - {$ref: "#/components/parameters/Cursor"}
      responses:
        "200":
          description: One page.
          content:
            application/json: {schema: {$ref: "#/components/schemas/GrantList"}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/schemas/{schema}/grants/groups/{group}:
    parameters:
      - {$ref: "#/components/parameters/SchemaName"}
      - {$ref: "#/components/parameters/GroupName"}
    get:
      operationId: getGroupGrant
      tags: [access]
      summary: Read a group's right on a schema
      parameters:
        - {$ref: "#/components/parameters/IfNoneMatch"}
      responses:
        "200":
          description: As it was written.
          headers: {ETag: {$ref: "#/components/headers/ETag"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/Grant"}}
        "304": {description: The ETag is one that If-None-Match lists.}
        default: {$ref: "#/components/responses/Failure"}
    put:
      operationId: putGroupGrant
      tags: [access]
      summary: Create or replace a group's right on a schema
      parameters:
        - {$ref: "#/components/parameters/IfMatch"}
        - {$ref: "#/components/parameters/IfNoneMatch"}
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/Grant"}}
      responses:
        "200":
          description: Changed.
          headers: {ETag: {$ref: "#/components/headers/ETag"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/Grant"}}
        "201":
          description: Created.
          headers: {ETag: {$ref: "#/components/headers/ETag"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/Grant"}}
        default: {$ref: "#/components/responses/Failure"}
    delete:
      operationId: deleteGroupGrant
      tags: [access]
      summary: Delete a group's right on a schema
      parameters:
        - {$ref: "#/components/parameters/IfMatch"}
      responses:
        "204": {description: Deleted.}
        default: {$ref: "#/components/responses/Failure"}
  /v1/groups:
    get:
      operationId: listGroups
      tags: [access]
      summary: List the groups
      parameters:
        - {$ref: "#/components/parameters/PageLimit"}
        - {$ref: "#/components/parameters/Cursor"}
      responses:
        "200":
          description: One page.
          content:
            application/json: {schema: {$ref: "#/components/schemas/GroupList"}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/groups/{group}:
    parameters:
      - {$ref: "#/components/parameters/GroupName"}
    get:
      operationId: getGroup
      tags: [access]
      summary: Read a group
      parameters:
        - {$ref: "#/components/parameters/IfNoneMatch"}
      responses:
        "200":
          description: As it was written.
          headers: {ETag: {$ref: "#/components/headers/ETag"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/Group"}}
        "304": {description: The ETag is one that If-None-Match lists.}
        default: {$ref: "#/components/responses/Failure"}
    put:
      operationId: putGroup
      tags: [access]
      summary: Create or replace a group
      parameters:
        - {$ref: "#/components/parameters/IfMatch"}
        - {$ref: "#/components/parameters/IfNoneMatch"}
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/Group"}}
      responses:
        "200":
          description: Changed.
          headers: {ETag: {$ref: "#/components/headers/ETag"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/Group"}}
        "201":
          description: Created.
          headers: {ETag: {$ref: "#/components/headers/ETag"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/Group"}}
        default: {$ref: "#/components/responses/Failure"}
    delete:
      operationId: deleteGroup
      tags: [access]
      summary: Delete a group
      parameters:
        - {$ref: "#/components/parameters/IfMatch"}
      responses:
        "204": {description: Deleted.}
        default: {$ref: "#/components/responses/Failure"}
  /v1/users:
    get:
      operationId: listUsers
      tags: [access]
      summary: List the users
      parameters:
        - {$ref: "#/components/parameters/PageLimit"}
        - {$ref: "#/components/parameters/Cursor"}
      responses:
        "200":
          description: One page.
          content:
            application/json: {schema: {$ref: "#/components/schemas/UserList"}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/users/{user}:
    parameters:
      - {$ref: "#/components/parameters/UserName"}
    get:
      operationId: getUser
      tags: [access]
      summary: Read a user
      parameters:
        - {$ref: "#/components/parameters/IfNoneMatch"}
      responses:
        "200":
          description: As it was written.
          headers: {ETag: {$ref: "#/components/headers/ETag"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/User"}}
        "304": {description: The ETag is one that If-None-Match lists.}
        default: {$ref: "#/components/responses/Failure"}
    put:
      operationId: putUser
      tags: [access]
      summary: Create or replace a user
      parameters:
        - {$ref: "#/components/parameters/IfMatch"}
        - {$ref: "#/components/parameters/IfNoneMatch"}
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/User"}}
      responses:
        "200":
          description: Changed.
          headers: {ETag: {$ref: "#/components/headers/ETag"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/User"}}
        "201":
          description: Created.
          headers: {ETag: {$ref: "#/components/headers/ETag"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/User"}}
        default: {$ref: "#/components/responses/Failure"}
    delete:
      operationId: deleteUser
      tags: [access]
      summary: Delete a user
      parameters:
        - {$ref: "#/components/parameters/IfMatch"}
      responses:
        "204": {description: Deleted.}
        default: {$ref: "#/components/responses/Failure"}
  /v1/users/{user}/tokens:
    parameters:
      - {$ref: "#/components/parameters/UserName"}
    get:
      operationId: listTokens
      tags: [access]
      summary: List a user's tokens, without their secrets
      parameters:
        - {$ref: "#/components/parameters/PageLimit"}
        - {$ref: "#/components/parameters/Cursor"}
      responses:
        "200":
          description: One page.
          content:
            application/json: {schema: {$ref: "#/components/schemas/TokenList"}}
        default: {$ref: "#/components/responses/Failure"}
    post:
      operationId: createToken
      tags: [access]
      summary: Create a token
      requestBody:
        content:
          application/json: {schema: {$ref: "#/components/schemas/Token"}}
      responses:
        "201":
          description: The token with its secret, which is never shown again.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Token"}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/users/{user}/tokens/{id}:
    parameters:
      - {$ref: "#/components/parameters/UserName"}
      - {$ref: "#/components/parameters/ID"}
    get:
      operationId: getToken
      tags: [access]
      summary: Read a token, without its secret
      responses:
        "200":
          description: The token.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Token"}}
        default: {$ref: "#/components/responses/Failure"}
    delete:
      operationId: deleteToken
      tags: [access]
      summary: Revoke a token
      responses:
        "204": {description: Deleted.}
        default: {$ref: "#/components/responses/Failure"}
  /v1/jobs:
    get:
      operationId: listJobs
      tags: [jobs]
      summary: List the caller's jobs (for an admin, all), newest first
      parameters:
        - {$ref: "#/components/parameters/PageLimit"}
        - {$ref: "#/components/parameters/Cursor"}
      responses:
        "200":
          description: One page.
          content:
            application/json: {schema: {$ref: "#/components/schemas/JobList"}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/jobs/{id}:
    parameters:
      - {$ref: "#/components/parameters/ID"}
    get:
      operationId: getJob
      tags: [jobs]
      summary: Read a job's state and progress
      responses:
        "200":
          description: The job.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Job"}}
        default: {$ref: "#/components/responses/Failure"}
    delete:
      operationId: cancelJob
      tags: [jobs]
      summary: Cancel a job
      responses:
        "200":
          description: The job. One that has ended stays as it ended.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Job"}}
        default: {$ref: "#/components/responses/Failure"}
  /healthz:
    get:
      operationId: getHealth
      tags: [service]
      summary: Say that the process is alive
      security: []
      responses:
        "200":
          description: Alive.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Health"}}
        default: {$ref: "#/components/responses/Failure"}
  /readyz:
    get:
      operationId: getReadiness
      tags: [service]
      summary: Say whether queries can be served
      security: []
      responses:
        "200":
          description: Ready.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Health"}}
        default: {$ref: "#/components/responses/Failure"}
  /openapi.yaml:
    get:
      operationId: getOpenAPI
      tags: [service]
      summary: Read this document
      security: []
      responses:
        "200":
          description: This document.
          content:
            application/yaml: {}
        default: {$ref: "#/components/responses/Failure"}

components:
  securitySchemes:
    bearer: {type: http, scheme: bearer}

  headers:
    ETag:
      description: Names this version of the definition and of any uploaded rows, but not of its status.
      schema: {type: string}

  parameters:
    SchemaName: {name: schema, in: path, required: true, schema: {type: string}}
    TableName: {name: table, in: path, required: true, schema: {type: string}}
    JoinName: {name: join, in: path, required: true, schema: {type: string}}
    FormulaName: {name: formula, in: path, required: true, schema: {type: string}}
    UserName: {name: user, in: path, required: true, schema: {type: string}}
    GroupName: {name: group, in: path, required: true, schema: {type: string}}
    ID: {name: id, in: path, required: true, schema: {type: string}}
    PageLimit:
      name: limit
      in: query
      description: The most items in the page.
      schema: {type: integer, minimum: 1, maximum: 1000, default: 1000}
    Cursor:
      name: cursor
      in: query
      description: The previous page's `next_cursor`.
      schema: {type: string}
    DryRun:
      name: dry_run
      in: query
      description: With `true`, checks the definitions and answers what would be rebuilt; `build` checks the data too. Neither publishes.
      schema: {type: string}
    Drop:
      name: drop
      in: query
      description: Allows the change to delete tables and uploaded rows.
      schema: {type: boolean}
    FileFormat:
      name: format
      in: query
      description: One of `csv` and `parquet`.
      schema: {type: string, default: csv}
    AnswerFormat:
      name: format
      in: query
      description: One of `json`, `objects`, `csv`, `arrow`, `parquet` and `xlsx`.
      schema: {type: string, default: json}
    Explain:
      name: explain
      in: query
      description: Answers the plan and the equivalent SQL instead of rows.
      schema: {type: boolean}
    Raw:
      name: raw
      in: query
      description: In CSV, leaves out the `'` before text that a spreadsheet would run as a formula.
      schema: {type: boolean}
    Prefer:
      name: Prefer
      in: header
      description: With `respond-async`, answers 202 with a job instead of waiting.
      schema: {type: string}
    IfMatch:
      name: If-Match
      in: header
      description: The change happens only if the object has one of these ETags (`*` for any).
      schema: {type: string}
    IfNoneMatch:
      name: If-None-Match
      in: header
      description: With `*`, a PUT only creates. With ETags, a GET answers 304 if the object has one of them.
      schema: {type: string}

  responses:
    Failure:
      description: The request failed, and changed nothing.
      content:
        application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}
    Accepted:
      description: The change runs as a job.
      headers:
        Location: {schema: {type: string}}
      content:
        application/json: {schema: {$ref: "#/components/schemas/Job"}}
    Planned:
      description: The plan of a dry run.
      content:
        application/vnd.joinmap.plan+json: {schema: {$ref: "#/components/schemas/BuildPlan"}}

  schemas:
    Schema:
      description: A set of tables, and the unit of access.
      type: object
      additionalProperties: false
      properties:
        name: {type: string, readOnly: true, description: "Given in lists."}
        description: {type: string}
        status: {$ref: "#/components/schemas/SchemaStatus"}
    SchemaStatus:
      description: What the server knows of a schema. PUT ignores it.
      type: object
      additionalProperties: false
      properties:
        owner: {type: string, description: "Absent once that user is deleted."}
    Table:
      description: A table. Its rows come from one of `source`, `alias_of` and `query`, or else from uploads.
      type: object
      additionalProperties: false
      properties:
        name: {type: string, readOnly: true, description: "Given in lists."}
        source: {$ref: "#/components/schemas/Source"}
        columns: {type: array, items: {$ref: "#/components/schemas/Column"}, x-omitempty: false, x-omitzero: true}
        exclude:
          type: array
          items: {type: string}
          x-omitempty: false
          x-omitzero: true
          description: "Columns of the source that are not loaded."
        format: {$ref: "#/components/schemas/Format"}
        alias_of: {type: string, description: "A table whose rows this one shows, with no copy."}
        query: {$ref: "#/components/schemas/Query"}
        upload: {type: string, description: "The id of a staged file, which replaces the rows."}
        status: {$ref: "#/components/schemas/TableStatus"}
    Source:
      description: Files that a table is loaded from.
      type: object
      additionalProperties: false
      required: [path]
      properties:
        path: {type: string, description: "A path or pattern under a source folder. The extension gives the format."}
    Column:
      description: A column whose name, and perhaps type, is fixed.
      type: object
      additionalProperties: false
      required: [name]
      properties:
        name: {type: string}
        type:
          type: string
          description: "boolean, integer, decimal(p,s), double, string, date, timestamp or timestamptz."
        from: {type: string, description: "Its name in the source, if that differs."}
    Format:
      description: How a text file is read, where inference does not settle it.
      type: object
      additionalProperties: false
      properties:
        delimiter: {type: string}
        header: {type: boolean, description: "If false, `columns` names the fields in order."}
        skip: {type: integer, description: "Lines to skip at the start."}
        encoding: {type: string}
        decimal_separator: {type: string}
        date_format: {type: string, description: "Such as DD/MM/YYYY."}
        null_values: {type: array, items: {type: string}, x-omitempty: false, x-omitzero: true}
    TableStatus:
      description: What the server worked out for a table. PUT ignores it.
      type: object
      additionalProperties: false
      required: [rows, columns]
      properties:
        rows: {type: integer}
        columns: {type: array, items: {$ref: "#/components/schemas/ResultColumn"}}
        loaded_at: {type: string, format: date-time}
        last_error: {type: string, description: "Why the last load failed, if it did."}
        warnings:
          description: Rows of the last load that may not be data, such as totals.
          type: array
          items: {type: string}
          x-omitempty: false
          x-omitzero: true
    ResultColumn:
      description: A column with its type.
      type: object
      additionalProperties: false
      required: [name, type]
      properties:
        name: {type: string}
        type: {type: string}
    Join:
      description: A left outer, to-one join from a child table to a parent.
      type: object
      additionalProperties: false
      required: [parent, conditions]
      properties:
        name: {type: string, readOnly: true, description: "Given in lists."}
        child: {type: string, readOnly: true, description: "Given in lists, as schema.table."}
        parent: {type: string, description: "A table, or schema.table."}
        conditions: {type: array, items: {$ref: "#/components/schemas/Condition"}}
        filters: {type: array, items: {$ref: "#/components/schemas/Filter"}, x-omitempty: false, x-omitzero: true}
        on_multiple: {type: string, description: "error (default), first, last or none."}
        status: {$ref: "#/components/schemas/JoinStatus"}
    Condition:
      description: A test that reads `child op parent`.
      type: object
      additionalProperties: false
      required: [child, parent]
      properties:
        child: {type: string}
        op: {type: string, description: "= (default), <>, !=, ≠, <, <=, ≤, >, >= or ≥."}
        parent: {type: string}
        ignore_case: {type: boolean}
        open_ended: {type: boolean, description: "A null parent value passes this range condition."}
    Filter:
      description: A test of parent rows.
      type: object
      additionalProperties: false
      required: [column, op]
      properties:
        column: {type: string}
        op:
          type: string
          description: "A comparison, like, contains, starts_with or ends_with (with `value`); in, not_in or between (with `values`); is_null, is_not_null, first_version or last_version."
        value: {x-go-type: json.RawMessage, x-go-type-skip-optional-pointer: true, x-omitempty: false, x-omitzero: true}
        values: {type: array, items: {x-go-type: json.RawMessage}, x-omitempty: false, x-omitzero: true}
    JoinStatus:
      description: How the rows of a join matched. PUT ignores it.
      type: object
      additionalProperties: false
      required: [child_rows, matched, null_keys, orphans, orphan_samples]
      properties:
        child_rows: {type: integer}
        matched: {type: integer}
        null_keys: {type: integer}
        orphans: {type: integer, description: "Child rows with a key but no parent."}
        orphan_samples: {type: array, items: {type: string}, description: "The keys of some orphans."}
    Formula:
      description: A stored column computed from others; or, if it is an aggregate, a measure.
      type: object
      additionalProperties: false
      required: [expression]
      properties:
        name: {type: string, readOnly: true, description: "Given in lists."}
        expression: {type: string}
        status: {$ref: "#/components/schemas/FormulaStatus"}
    FormulaStatus:
      description: What the server worked out for a formula. PUT ignores it.
      type: object
      additionalProperties: false
      required: [type, measure]
      properties:
        type: {type: string}
        measure: {type: boolean}
    Model:
      description: All the definitions of a schema. Joins and formulas are keyed by `table.name`.
      type: object
      additionalProperties: false
      properties:
        tables:
          type: object
          additionalProperties: {$ref: "#/components/schemas/Table"}
          x-omitempty: false
          x-omitzero: true
        joins:
          type: object
          additionalProperties: {$ref: "#/components/schemas/Join"}
          x-omitempty: false
          x-omitzero: true
        formulas:
          type: object
          additionalProperties: {$ref: "#/components/schemas/Formula"}
          x-omitempty: false
          x-omitzero: true
    Upload:
      description: A staged file.
      type: object
      additionalProperties: false
      required: [id]
      properties:
        id: {type: string}
    Load:
      description: A request to read sources again.
      type: object
      additionalProperties: false
      properties:
        tables:
          type: array
          items: {type: string}
          x-omitempty: false
          x-omitzero: true
          description: "All that have a source, if not given."
        mode: {type: string, description: "full (default)."}
    BuildPlan:
      description: What a change rebuilds, in dependency order.
      type: object
      additionalProperties: false
      required: [rebuild]
      properties:
        rebuild: {type: array, items: {$ref: "#/components/schemas/BuildStep"}}
    BuildStep:
      description: One thing that a change rebuilds.
      type: object
      additionalProperties: false
      required: [kind, object]
      properties:
        kind: {type: string, description: "rows, formula, map or hierarchy."}
        object: {type: string, description: "schema.table, or schema.table.name for a join or formula."}
    Job:
      description: A change that runs in the background.
      type: object
      additionalProperties: false
      required: [id, user, schema, description, state, created_at]
      properties:
        id: {type: string}
        user: {type: string}
        schema: {type: string}
        description: {type: string}
        state: {type: string, description: "queued, running, succeeded, failed or canceled."}
        progress: {$ref: "#/components/schemas/JobProgress"}
        created_at: {type: string, format: date-time}
        finished_at: {type: string, format: date-time}
        plan: {$ref: "#/components/schemas/BuildPlan"}
        error: {$ref: "#/components/schemas/Problem"}
    JobProgress:
      description: How far a running job is with its current step.
      type: object
      additionalProperties: false
      required: [step, done, total]
      properties:
        step: {type: string}
        done: {type: integer, format: int64}
        total: {type: integer, format: int64}
    Query:
      description: A query.
      type: object
      additionalProperties: false
      required: [select]
      properties:
        from: {type: string, description: "The base table. Leave it out to aggregate several fact tables."}
        select: {type: array, items: {type: string}}
        where: {type: string}
        params:
          type: object
          additionalProperties: {x-go-type: json.RawMessage}
          x-omitempty: false
          x-omitzero: true
          description: "Values, or lists of values, for `:name`."
        having: {type: string}
        order_by: {type: array, items: {type: string}, x-omitempty: false, x-omitzero: true}
        limit: {type: integer}
        offset: {type: integer}
        distinct: {type: boolean}
        timezone: {type: string, description: "An IANA name; UTC if not given."}
    QueryResult:
      description: An answer in the `json` format.
      type: object
      additionalProperties: false
      required: [columns, rows, snapshot, stats]
      properties:
        columns: {type: array, items: {$ref: "#/components/schemas/ResultColumn"}}
        rows: {type: array, items: {type: array, items: {x-go-type: json.RawMessage}}}
        snapshot: {type: string, description: "The catalog version that was read."}
        stats: {type: object, additionalProperties: {x-go-type: json.RawMessage}}
    Explanation:
      description: How a query runs, and SQL that gives the same answer.
      type: object
      additionalProperties: false
      required: [columns, plan, sql]
      properties:
        columns: {type: array, items: {$ref: "#/components/schemas/ResultColumn"}}
        plan: {$ref: "#/components/schemas/QueryPlan"}
        sql: {type: string}
    QueryPlan:
      description: The tables that a query scans, the joins that it walks and what it aggregates.
      type: object
      additionalProperties: false
      required: [tables, joins, aggregates]
      properties:
        tables: {type: array, items: {type: string}, description: "The base tables."}
        joins: {type: array, items: {$ref: "#/components/schemas/PlanJoin"}}
        aggregates: {type: array, items: {$ref: "#/components/schemas/PlanAggregate"}}
    PlanJoin:
      description: A join that a query walks.
      type: object
      additionalProperties: false
      required: [path, child, parent]
      properties:
        path: {type: string, description: "The base table, then each join up to this one."}
        child: {type: string}
        parent: {type: string}
    PlanAggregate:
      description: An aggregate of a query.
      type: object
      additionalProperties: false
      required: [expression, table, grain]
      properties:
        expression: {type: string}
        table: {type: string, description: "The base table that it runs from."}
        grain: {type: string, description: "The table whose rows count once in each group."}
    Grant:
      description: A right on a schema.
      type: object
      additionalProperties: false
      required: [right]
      properties:
        user: {type: string, readOnly: true, description: "Given in lists, for a grant to a user."}
        group: {type: string, readOnly: true, description: "Given in lists, for a grant to a group."}
        right: {type: string, description: "view or edit."}
    Group:
      description: A set of users who hold roles.
      type: object
      additionalProperties: false
      properties:
        name: {type: string, readOnly: true, description: "Given in lists."}
        roles:
          type: array
          items: {type: string}
          x-omitempty: false
          x-omitzero: true
          description: "Any of analyst, schema_manager and admin."
    User:
      description: A person or program that holds tokens.
      type: object
      additionalProperties: false
      properties:
        name: {type: string, readOnly: true, description: "Given in lists."}
        groups: {type: array, items: {type: string}, x-omitempty: false, x-omitzero: true}
        attributes:
          type: object
          additionalProperties: {type: array, items: {type: string}}
          x-omitempty: false
          x-omitzero: true
    Token:
      description: A bearer token.
      type: object
      additionalProperties: false
      properties:
        id: {type: string, readOnly: true, description: "Names it in paths."}
        token: {type: string, readOnly: true, description: "The secret, shown only when it is created."}
        description: {type: string}
        created_at: {type: string, format: date-time, readOnly: true, description: "When it was created."}
    Health:
      description: The answer to a probe.
      type: object
      additionalProperties: false
      required: [status]
      properties:
        status: {type: string}
    Problem:
      description: An RFC 9457 problem.
      type: object
      additionalProperties: false
      required: [type, title, status, code, detail]
      properties:
        type: {type: string}
        title: {type: string}
        status: {type: integer}
        code: {type: string, description: "The stable name of the kind of failure."}
        detail: {type: string, description: "The object, the cause and the remedy."}
    SchemaList:
      description: One page of schemas.
      type: object
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Schema"}}
        next_cursor: {type: string, description: "Absent on the last page."}
    TableList:
      description: One page of tables.
      type: object
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Table"}}
        next_cursor: {type: string, description: "Absent on the last page."}
    JoinList:
      description: One page of joins.
      type: object
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Join"}}
        next_cursor: {type: string, description: "Absent on the last page."}
    FormulaList:
      description: One page of formulas.
      type: object
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Formula"}}
        next_cursor: {type: string, description: "Absent on the last page."}
    GrantList:
      description: One page of grants.
      type: object
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Grant"}}
        next_cursor: {type: string, description: "Absent on the last page."}
    GroupList:
      description: One page of groups.
      type: object
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Group"}}
        next_cursor: {type: string, description: "Absent on the last page."}
    UserList:
      description: One page of users.
      type: object
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/User"}}
        next_cursor: {type: string, description: "Absent on the last page."}
    TokenList:
      description: One page of tokens.
      type: object
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Token"}}
        next_cursor: {type: string, description: "Absent on the last page."}
    JobList:
      description: One page of jobs.
      type: object
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Job"}}
        next_cursor: {type: string, description: "Absent on the last page."}
