import { http, Resource } from "./resource";

class Kilns extends Resource {
  protected name = "kilns";
}

class Pieces extends Resource {
  protected name = "pieces";
}

class Firings extends Resource {
  protected name = "firings";

  start(id: number) {
    return http.post(`${this.url(id)}start/`);
  }
}

export const kilns = new Kilns();
export const pieces = new Pieces();
export const firings = new Firings();

export function glazes() {
  return http.get("/glazes/");
}
