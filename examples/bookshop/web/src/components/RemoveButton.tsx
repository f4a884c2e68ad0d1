import { type Book, removeBook } from "@/api/books";

export function RemoveButton({ book }: { book: Book }) {
  return <button onClick={() => removeBook(book.id)}>Remove</button>;
}
