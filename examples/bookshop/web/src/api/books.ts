import { http } from "./http";

export interface Book {
  id: number;
  title: string;
  stock: number;
}

export async function listBooks(): Promise<Book[]> {
  const response = await http.get("/books");
  return response.data;
}

export async function removeBook(id: number) {
  await http.delete(`/books/${id}`);
}
