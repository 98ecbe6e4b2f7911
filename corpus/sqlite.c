// Runs a mixed SQL workload on an in-memory database and prints the rows.
#define SQLITE_THREADSAFE 0
#define SQLITE_OMIT_LOAD_EXTENSION
#include "sqlite3.c"

#include <stdio.h>

static const char *const workload[] = {
    "CREATE TABLE customer(id INTEGER PRIMARY KEY, name TEXT NOT NULL, region INTEGER, profile TEXT)",
    "CREATE TABLE sale(id INTEGER PRIMARY KEY, customer INTEGER REFERENCES customer, cents INTEGER CHECK(cents >= 0),"
    "  day TEXT, note TEXT)",
    "CREATE TABLE audit(region INTEGER PRIMARY KEY, changes INTEGER) WITHOUT ROWID",
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000)"
    "  INSERT INTO customer SELECT i, printf('%s-%05x', char(97 + i % 26, 97 + i * 7 % 26), i * 40503 % 65521), i % 13,"
    "  json_object('age', 18 + i % 60, 'tags', json_array(i % 3, i % 5, 'x' || (i % 7))) FROM n",
    "WITH RECURSIVE n(i, r) AS (SELECT 1, 42 UNION ALL SELECT i + 1, r * 48271 % 2147483647 FROM n WHERE i < 100000)"
    "  INSERT INTO sale SELECT i, 1 + r % 5000, r / 7 % 100000, date('2020-01-01', '+' || (r % 1461) || ' days'),"
    "  hex(r) FROM n",
    "CREATE INDEX sale_by_customer ON sale(customer, day)",
    "CREATE INDEX customer_by_name ON customer(name COLLATE NOCASE)",
    "ANALYZE",
    "SELECT count(*), sum(cents), min(day), max(day), round(avg(cents), 3) FROM sale",
    "SELECT region, count(*), sum(cents) FROM sale JOIN customer ON customer.id = customer GROUP BY 1 ORDER BY 3 DESC",
    "SELECT strftime('%Y', day), count(DISTINCT customer), printf('%.2f', total(cents) / 100) FROM sale GROUP BY 1",
    "SELECT count(*) FROM sale WHERE note LIKE '%3_39%' OR note GLOB '31*[45]'",
    "SELECT sum(place * cents % 1009), max(running) FROM (SELECT cents, rank() OVER w AS place, sum(cents) OVER w"
    "  AS running FROM sale WINDOW w AS (PARTITION BY customer ORDER BY day, id))",
    "SELECT value, count(*), sum(profile ->> '$.age') FROM customer, json_each(profile, '$.tags') GROUP BY 1",
    "SELECT name FROM customer WHERE NOT EXISTS (SELECT 1 FROM sale WHERE customer = customer.id AND cents > 65000)"
    "  ORDER BY name LIMIT 5",
    "CREATE TRIGGER note_change AFTER UPDATE ON sale BEGIN INSERT INTO audit VALUES(new.customer % 13, 1)"
    "  ON CONFLICT DO UPDATE SET changes = changes + 1; END",
    "UPDATE sale SET cents = cents * 11 / 10, note = replace(lower(note), '3', '') WHERE id % 4 = 0",
    "SELECT group_concat(changes, ' ') FROM audit",
    "SAVEPOINT purge; DELETE FROM sale WHERE cents < 50000; SELECT count(*) FROM sale; ROLLBACK TO purge; RELEASE purge",
    "SELECT count(*) FROM (SELECT customer FROM sale WHERE cents < 900 EXCEPT SELECT id FROM customer WHERE region < 6)",
    "INSERT INTO sale(cents) VALUES(-1)",
    "SELECT missing FROM sale",
    "VACUUM",
    "SELECT count(*), sum(cents), sum(length(note)) FROM sale",
    "PRAGMA integrity_check",
};

static int print_row(void *unused, int columns, char **values, char **names) {
  for (int i = 0; i < columns; i++) printf("%s%c", values[i] ? values[i] : "NULL", i + 1 < columns ? '|' : '\n');
  return 0;
}

int main(void) {
  sqlite3 *db;
  if (sqlite3_open(":memory:", &db) != SQLITE_OK) return 1;
  for (size_t i = 0; i < sizeof workload / sizeof *workload; i++)
    if (sqlite3_exec(db, workload[i], print_row, NULL, NULL) != SQLITE_OK) printf("error: %s\n", sqlite3_errmsg(db));
  return sqlite3_close(db);
}
