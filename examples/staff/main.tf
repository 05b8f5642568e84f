# A hierarchy, an alias, an as-of join and a stored query.

terraform {
  required_providers {
    joinmap = { source = "terraform.local/joinmap/joinmap" }
  }
}

# Reads JOINMAP_URL and JOINMAP_TOKEN.
provider "joinmap" {}

resource "joinmap_schema" "staff" {
  name = "staff"
}

resource "joinmap_table" "loaded" {
  for_each = toset(["people", "teams", "rates", "shifts"])

  schema = joinmap_schema.staff.name
  name   = each.key
  file   = "${path.module}/${each.key}.csv"
}

# A self-join makes a hierarchy.
resource "joinmap_join" "boss" {
  name       = "boss"
  child      = joinmap_table.loaded["people"].id
  parent     = joinmap_table.loaded["people"].id
  conditions = [{ child = "boss_id", parent = "id" }]
}

resource "joinmap_join" "team" {
  name       = "team"
  child      = joinmap_table.loaded["people"].id
  parent     = joinmap_table.loaded["teams"].id
  conditions = [{ child = "team_id", parent = "id" }]
}

# A join from teams back to people would close a cycle, so it goes to an alias.
resource "joinmap_table" "leads" {
  schema   = joinmap_schema.staff.name
  name     = "leads"
  alias_of = joinmap_table.loaded["people"].id
}

resource "joinmap_join" "lead" {
  name       = "lead"
  child      = joinmap_table.loaded["teams"].id
  parent     = joinmap_table.leads.id
  conditions = [{ child = "lead_id", parent = "id" }]
}

# As-of: the last approved rate that had begun on the day of the shift.
resource "joinmap_join" "rate" {
  name   = "rate"
  child  = joinmap_table.loaded["shifts"].id
  parent = joinmap_table.loaded["rates"].id
  conditions = [
    { child = "person_id", parent = "person_id" },
    { child = "worked_on", op = ">=", parent = "since" },
  ]
  filters = [
    { column = "approved", op = "=", value = true },
    { column = "since", op = "last_version" },
  ]
}

# A stored query, rebuilt when its inputs change.
resource "joinmap_table" "pay" {
  schema = joinmap_schema.staff.name
  name   = "pay"
  query = {
    from   = joinmap_table.loaded["shifts"].id
    select = ["person_id", "sum(hours * ${joinmap_join.rate.name}.hourly) as earned"]
    where  = "worked_on >= :since"
    params = { since = "2024-01-01" }
  }
}
