<script setup lang="ts">
import { firings, pieces } from "../api/studio";
import PieceRow from "../components/PieceRow.vue";

const props = defineProps<{ id: number }>();
const { data } = await pieces.list();
const start = () => firings.start(props.id);
</script>

<template>
  <PieceRow v-for="piece in data" :key="piece.id" :id="piece.id" />
  <button @click="start">Start the firing</button>
</template>
