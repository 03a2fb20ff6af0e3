package io.parquetfileset.text.input;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** CSV in one dialect, or JSON in one layout. Thread-safe. */
interface Syntax {
    /** Just past the last row that surely ends within {@code size}; 0 if none does. The bytes begin with a row. */
    int endOfRows(byte[] bytes, int size, boolean first);

    Tokens tokenize(Blocks.Block block);

    /** The columns, in order, where the text begins by naming all of them. */
    @Nullable
    List<String> columns();

    /** Whether {@code 1.200} may mean twelve hundred, as it does where the comma is kept for decimals. */
    boolean mayGroupByPoints();
}
