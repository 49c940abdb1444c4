-- A made-up bookshop, for docs/guides/database.md.
CREATE TABLE authors (id INTEGER PRIMARY KEY, name TEXT, country TEXT);
CREATE TABLE books (
    id INTEGER PRIMARY KEY, title TEXT, author_id INTEGER REFERENCES authors, genre TEXT, price REAL
);
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, city TEXT);
CREATE TABLE orders (
    id INTEGER PRIMARY KEY,
    customer_id INTEGER REFERENCES customers,
    book_id INTEGER REFERENCES books,
    order_date DATE,
    quantity INTEGER
);
INSERT INTO authors VALUES (1, 'Ada Voss', 'Norway'), (2, 'Bo Lind', 'Sweden'), (3, 'Di Roth', 'Peru');
INSERT INTO books VALUES
    (1, 'Low Tide', 1, 'crime', 12),
    (2, 'Far North', 1, 'travel', 20),
    (3, 'Cold Case', 1, 'crime', 10),
    (4, 'Ember', 2, 'poetry', 8),
    (5, 'High Plains', 3, 'travel', 25);
INSERT INTO customers VALUES (1, 'Eve Hart', 'Oslo'), (2, 'Kit Moor', 'Lima'), (3, 'Ivy Stone', 'Oslo');
INSERT INTO orders VALUES
    (1, 1, 1, '2024-02-10', 2),
    (2, 1, 2, '2024-06-03', 1),
    (3, 2, 3, '2024-09-21', 5),
    (4, 3, 4, '2024-12-15', 1),
    (5, 2, 2, '2025-01-19', 2),
    (6, 1, 4, '2025-05-07', 3),
    (7, 3, 1, '2025-12-02', 1);
