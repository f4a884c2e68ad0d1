import { useEffect, useState } from "react";
import { type Book, listBooks } from "@/api/books";
import { placeOrder } from "@/api/orders";
import { RemoveButton } from "./RemoveButton";

export function Shelf() {
  const [books, setBooks] = useState<Book[]>([]);
  useEffect(() => {
    listBooks().then(setBooks);
  }, []);

  return (
    <ul>
      {books.map((book) => (
        <li key={book.id}>
          {book.title}
          <button onClick={() => placeOrder(book.id)}>Buy</button>
          <RemoveButton book={book} />
        </li>
      ))}
    </ul>
  );
}
