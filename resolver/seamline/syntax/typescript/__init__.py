"""TypeScript, JavaScript, Vue and Svelte, lowered to the IR."""
