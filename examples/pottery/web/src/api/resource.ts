import axios from "axios";

export const http = axios.create({ baseURL: "/api" });

export abstract class Resource {
  protected abstract name: string;

  protected url(id: number) {
    return `/${this.name}/${id}/`;
  }

  list() {
    return http.get(`/${this.name}/`);
  }

  save(id: number, changes: object) {
    return http.patch(this.url(id), changes);
  }

  archive(id: number) {
    return http.post(`${this.url(id)}archive/`);
  }
}
