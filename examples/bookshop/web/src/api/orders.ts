import { http } from "./http";

export async function placeOrder(bookId: number) {
  await http.post("/orders", { book_id: bookId });
}
