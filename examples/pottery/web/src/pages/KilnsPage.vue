<script setup lang="ts">
import { firings, kilns } from "../api/studio";

const { data } = await kilns.list();
const retire = (id: number) => kilns.archive(id);
const fireNext = (id: number) => firings.start(id);
</script>

<template>
  <p v-for="kiln in data" :key="kiln.id">
    {{ kiln.name }}
    <button @click="fireNext(kiln.next)">Fire</button>
    <button @click="retire(kiln.id)">Retire</button>
  </p>
</template>
