/* Fills a shop's database, then queries, changes, rolls back and checks it. */

#include "sqlite3.h"
#include "workload.h"

enum { CUSTOMERS = 1500, ORDERS = 12000 };

static sqlite3 *db;

static const char schema[] =
    "PRAGMA foreign_keys = ON;"
    "CREATE TABLE customer(id INTEGER PRIMARY KEY, name TEXT COLLATE NOCASE, region INT, note BLOB);"
    "CREATE TABLE sale(id INTEGER PRIMARY KEY, customer INT REFERENCES customer ON DELETE CASCADE,"
    "  item TEXT, price REAL CHECK (price >= 0), day INT, cents INT AS (CAST(price * 100 AS INT)));"
    "CREATE TABLE stock(item TEXT PRIMARY KEY, sold INT) WITHOUT ROWID;"
    "CREATE INDEX sale_by_customer ON sale(customer, day);"
    "CREATE TRIGGER count_sale AFTER INSERT ON sale BEGIN"
    "  INSERT INTO stock VALUES (new.item, 1) ON CONFLICT DO UPDATE SET sold = sold + 1; END;"
    "CREATE VIEW spending AS SELECT customer, sum(cents) AS total FROM sale GROUP BY 1;";

static const char *const statements[] = {
    "CREATE INDEX dear ON sale(lower(item), price DESC) WHERE price > 50",
    "ANALYZE",
    "SELECT region, count(*), round(avg(price), 4), min(item), max(day), total(price)"
    "  FROM sale JOIN customer c ON c.id = customer GROUP BY 1 HAVING count(*) > 10",
    "SELECT name, total FROM customer LEFT JOIN spending ON id = customer ORDER BY 2 DESC, 1, id",
    "SELECT id, rank() OVER w, sum(cents) OVER (w ROWS 3 PRECEDING), lag(item) OVER w FROM sale"
    "  WINDOW w AS (PARTITION BY customer ORDER BY day, id)",
    "SELECT id FROM customer c WHERE NOT EXISTS (SELECT 1 FROM sale WHERE customer = c.id AND day < 90)",
    "SELECT item FROM stock WHERE item LIKE '%pi_a%' UNION SELECT name FROM customer WHERE name GLOB"
    "  '[d-q]*y' EXCEPT SELECT item FROM sale WHERE day IN (1, 2, 3) OR price BETWEEN 10 AND 11",
    "SELECT a.day, count(*) FROM sale a JOIN sale b USING (item, day) WHERE a.id < b.id GROUP BY 1",
    "WITH RECURSIVE step(start, n, count) AS (SELECT id, id, 0 FROM customer WHERE id < 300 UNION ALL"
    "  SELECT start, iif(n % 2, 3 * n + 1, n >> 1), count + 1 FROM step WHERE n > 1)"
    "  SELECT start, max(count), max(n) FROM step GROUP BY 1",
    "SELECT printf('%08.3f|%-9s|%x|%e', price, upper(item), id, price / 7), hex(substr(item, 2, 3)),"
    "  replace(item, 'a', 'äö'), quote(price), instr(item, 'on') FROM sale WHERE id % 5 = 0",
    "SELECT strftime('%Y-%W-%w %j', '2020-02-28', day || ' days'), count(DISTINCT customer)"
    "  FROM sale GROUP BY day",
    "SELECT key, value ->> '$.n', json_set(value, '$.seen', json_array(key, 1.5)) FROM json_each("
    "  (SELECT json_group_array(json_object('n', name, 'r', region)) FROM customer))",
    "SELECT region, fingerprint(note), group_concat(name, '+' ORDER BY name, id) FROM customer GROUP BY 1",
    "SELECT 9223372036854775807 + 1, -7 / 2, -7 % 3, 1 << 63, 5 / 0, '12abc' * 1, CAST(1e99 AS INT),"
    "  0.1 + 0.2, NULL IS NOT DISTINCT FROM NULL, x'00ff' < 'a', typeof(1 - 1.0)",
    "SAVEPOINT trial",
    "UPDATE sale SET price = price * 1.25, item = item || item WHERE day % 3 = 0",
    "DELETE FROM customer WHERE region < 6 RETURNING name",
    "SELECT count(*), sum(cents) FROM sale",
    "ROLLBACK TO trial",
    "RELEASE trial",
    "ALTER TABLE sale RENAME COLUMN item TO product",
    "DELETE FROM sale WHERE id % 4 = 1",
    "VACUUM",
    "SELECT * FROM sale ORDER BY product, price, id",
    "PRAGMA integrity_check",
    /* These must fail, each in its own way. */
    "INSERT INTO sale(customer, product, price) VALUES (-1, 'x', 1)",
    "UPDATE sale SET price = 100 - price * 2",
    "SELECT abs(-9223372036854775807 - 1)",
    "SELECT FROM WHERE",
};

static void fingerprint_step(sqlite3_context *context, int count, sqlite3_value **values) {
    uint64_t *sum = sqlite3_aggregate_context(context, sizeof *sum);
    for (int i = 0; i < count; i++) {
        const void *bytes = sqlite3_value_blob(values[i]);
        *sum += digest(0, bytes, (size_t)sqlite3_value_bytes(values[i]));
    }
}

static void fingerprint_final(sqlite3_context *context) {
    uint64_t *sum = sqlite3_aggregate_context(context, sizeof *sum);
    sqlite3_result_int64(context, (sqlite3_int64)(*sum >> 1));
}

static void execute(const char *sql) { REQUIRE(sqlite3_exec(db, sql, 0, 0, 0) == SQLITE_OK); }

/* Binds ?1 to a word, ?2 and ?3 to numbers, and ?4 to `blob`, or to a price without one. */
static void insert(const char *sql, int rows, uint32_t bound, const unsigned char *blob) {
    sqlite3_stmt *statement;
    REQUIRE(sqlite3_prepare_v2(db, sql, -1, &statement, 0) == SQLITE_OK);
    for (int row = 0; row < rows; row++) {
        char word[32];
        sqlite3_bind_text(statement, 1, word, (int)random_word(word), SQLITE_TRANSIENT);
        sqlite3_bind_int(statement, 2, 1 + (int)random_below(bound));
        sqlite3_bind_int(statement, 3, (int)random_below(365));
        if (blob)
            sqlite3_bind_blob(statement, 4, blob + row, row % 50 ? 20 : 9000, SQLITE_STATIC);
        else
            sqlite3_bind_double(statement, 4, random_below(10000) / 100.0);
        REQUIRE(sqlite3_step(statement) == SQLITE_DONE && sqlite3_reset(statement) == SQLITE_OK);
    }
    sqlite3_finalize(statement);
}

static void report(const char *sql) {
    sqlite3_stmt *statement;
    unsigned long long sum = 0;
    int rows = 0;
    if (sqlite3_prepare_v2(db, sql, -1, &statement, 0) == SQLITE_OK) {
        for (; sqlite3_step(statement) == SQLITE_ROW; rows++) {
            for (int column = 0; column < sqlite3_column_count(statement); column++) {
                sum += (unsigned)sqlite3_column_type(statement, column);
                const unsigned char *text = sqlite3_column_text(statement, column);
                sum = digest(sum, text, (size_t)sqlite3_column_bytes(statement, column));
            }
        }
    }
    printf("%-40.40s %5d rows %16llx %s\n", sql, rows, sum, sqlite3_errmsg(db));
    sqlite3_finalize(statement);
}

int main(int argc, char **argv) {
    unsigned char *notes = mixed_data(CUSTOMERS + 9000);
    for (int rounds = scale_from(argc, argv); rounds; rounds--) {
        REQUIRE(sqlite3_open(":memory:", &db) == SQLITE_OK);
        sqlite3_create_function(db, "fingerprint", -1, SQLITE_UTF8, 0, 0, fingerprint_step, fingerprint_final);
        execute(schema);
        execute("BEGIN");
        insert("INSERT INTO customer(name, region, note) VALUES (?1, ?2, ?4)", CUSTOMERS, 20, notes);
        insert("INSERT INTO sale(item, customer, day, price) VALUES (?1, ?2, ?3, ?4)", ORDERS, CUSTOMERS, 0);
        execute("COMMIT");
        for (size_t i = 0; i < COUNT(statements); i++) report(statements[i]);
        REQUIRE(sqlite3_close(db) == SQLITE_OK);
    }
    free(notes);
}
