package io.parquetfileset.sort;
/** Rows as {@link BlockWriter} packs them, column after column, in an array that nobody changes. {@code weight} is about their heap as vectors. */
record Block(byte[] array, int start, int rows, int weight) {}
