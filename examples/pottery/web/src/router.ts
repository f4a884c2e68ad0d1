import { createRouter, createWebHistory } from "vue-router";
import FiringPage from "./pages/FiringPage.vue";
import KilnsPage from "./pages/KilnsPage.vue";

export const router = createRouter({
  history: createWebHistory(),
  routes: [
    { path: "/kilns", component: KilnsPage },
    { path: "/firings/:id", component: FiringPage },
  ],
});
