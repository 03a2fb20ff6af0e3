package io.parquetfileset.filter;

import io.parquetfileset.rows.Values;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One leaf of a filter, as a test of a non-null value of one type. Thread-safe. */
public interface ValueTest {
    boolean accepts(Values values, int at);

    /** Whether any value from {@code bounds[0]} to {@code bounds[1]} might be accepted. */
    default boolean mightAcceptWithin(Values bounds) {
        return true;
    }

    /** Whether any value in that range might be refused. */
    default boolean mightRefuseWithin(Values bounds) {
        return true;
    }

    /** All the values that are accepted, one in each entry, where they can be listed. */
    default @Nullable List<Values> points() {
        return null;
    }
}
