# Three tables from local files, and the two joins between them.

terraform {
  required_providers {
    joinmap = { source = "terraform.local/joinmap/joinmap" }
  }
}

# Reads JOINMAP_URL and JOINMAP_TOKEN.
provider "joinmap" {}

resource "joinmap_schema" "shop" {
  name        = "shop"
  description = "Orders, and who placed them"
}

resource "joinmap_table" "countries" {
  schema = joinmap_schema.shop.name
  name   = "countries"
  file   = "${path.module}/countries.csv"
}

resource "joinmap_table" "customers" {
  schema = joinmap_schema.shop.name
  name   = "customers"
  file   = "${path.module}/customers.csv"
}

resource "joinmap_table" "orders" {
  schema  = joinmap_schema.shop.name
  name    = "orders"
  file    = "${path.module}/orders.csv"
  columns = [{ name = "total", type = "decimal(12,2)" }]
}

resource "joinmap_join" "country" {
  name       = "country"
  child      = joinmap_table.customers.id
  parent     = joinmap_table.countries.id
  conditions = [{ child = "country_code", parent = "code" }]
}

resource "joinmap_join" "customer" {
  name       = "customer"
  child      = joinmap_table.orders.id
  parent     = joinmap_table.customers.id
  conditions = [{ child = "customer_id", parent = "id" }]
}

output "orders_with_unknown_customer" {
  value = joinmap_join.customer.status.orphans
}
