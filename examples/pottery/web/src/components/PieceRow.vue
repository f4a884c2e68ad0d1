<script setup lang="ts">
import { pieces } from "../api/studio";

const props = defineProps<{ id: number }>();
const takeOut = () => pieces.save(props.id, { firing: null });
</script>

<template>
  <p>Piece {{ id }} <button @click="takeOut">Take out</button></p>
</template>
