package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/joinmap/joinmap/api/client"
)

// The shop's size: enough to group and filter, and loaded at once.
const (
	shopCustomers     = 1000
	shopProducts      = 200
	shopOrders        = 10_000
	shopLinesPerOrder = 5 // at most
	shopDays          = 731
)

var shopJoins = map[string]client.Join{
	"lines.order":       joinOn("order_id", "orders", "id"),
	"lines.product":     joinOn("product_id", "products", "id"),
	"orders.customer":   joinOn("customer_id", "customers", "id"),
	"customers.country": joinOn("country_code", "countries", "code"),
}

func joinOn(childColumn, parent, parentColumn string) client.Join {
	return client.Join{Parent: parent, Conditions: []client.Condition{{Child: childColumn, Parent: parentColumn}}}
}

type shopTable struct {
	name string
	rows int
	csv  bytes.Buffer
}

func newShopTable(name, header string) *shopTable {
	table := &shopTable{name: name}
	fmt.Fprintln(&table.csv, header)
	return table
}

func (t *shopTable) addf(format string, values ...any) {
	fmt.Fprintf(&t.csv, format+"\n", values...)
	t.rows++
}

// generateShop returns the same made-up tables every time.
func generateShop() []*shopTable {
	random := rand.New(rand.NewPCG(1, 2))
	// skewed favours low numbers, so that some countries and products stand out.
	skewed := func(n int) int { return min(random.IntN(n), random.IntN(n)) }
	money := func(cents int) string { return fmt.Sprintf("%d.%02d", cents/100, cents%100) }

	countries := newShopTable("countries", "code,name,region")
	places := [][3]string{
		{"US", "United States", "Americas"}, {"DE", "Germany", "Europe"}, {"JP", "Japan", "Asia"}, {"FR", "France", "Europe"},
		{"BR", "Brazil", "Americas"}, {"IN", "India", "Asia"}, {"KE", "Kenya", "Africa"}, {"NO", "Norway", "Europe"},
	}
	for _, place := range places {
		countries.addf("%s,%s,%s", place[0], place[1], place[2])
	}

	customers := newShopTable("customers", "id,name,segment,country_code")
	segments := []string{"consumer", "business", "public"}
	for id := 1; id <= shopCustomers; id++ {
		customers.addf("%d,Customer %d,%s,%s", id, id, segments[skewed(len(segments))], places[skewed(len(places))][0])
	}

	products := newShopTable("products", "id,name,category,list_price")
	categories := []string{"books", "garden", "kitchen", "music", "sports", "toys"}
	cents := make([]int, shopProducts)
	for i := range cents {
		cents[i] = 199 + 100*skewed(120)
		products.addf("%d,Product %d,%s,%s", i+1, i+1, categories[random.IntN(len(categories))], money(cents[i]))
	}

	orders := newShopTable("orders", "id,customer_id,placed_on,freight")
	lines := newShopTable("lines", "order_id,product_id,qty,price")
	for id := 1; id <= shopOrders; id++ {
		placed := time.Date(2024, time.January, 1+(id-1)*shopDays/shopOrders, 0, 0, 0, 0, time.UTC)
		orders.addf("%d,%d,%s,%s", id, 1+random.IntN(shopCustomers), placed.Format(time.DateOnly), money(random.IntN(2000)))
		for range 1 + random.IntN(shopLinesPerOrder) {
			product, discount := skewed(shopProducts), 10*skewed(3)
			lines.addf("%d,%d,%d,%s", id, product+1, 1+skewed(6), money(cents[product]*(100-discount)/100))
		}
	}
	return []*shopTable{lines, orders, customers, products, countries}
}
