package io.parquetfileset.parquet;

import static java.util.Objects.requireNonNullElse;

import io.parquetfileset.schema.ColumnType.DecimalType;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** What the program that wrote a file is known to get wrong, by the file's {@code created_by}. */
record WriterFaults(String program, int major, int minor) {
    private static final Pattern VERSIONED = Pattern.compile("(?s)(\\S*)(?: version (\\d{1,4})\\.(\\d{1,4}))?.*");
    private static final Set<String> WHOLE_ROWS_IN_PAGES =
            Set.of("parquet-mr", "parquet-cpp-arrow", "parquet-rs", "impala");

    /** A program without a version is taken for its oldest. */
    static WriterFaults of(@Nullable String createdBy) {
        Matcher parts = VERSIONED.matcher(requireNonNullElse(createdBy, "parquet-mr"));
        return parts.matches() && parts.group(2) != null
                ? new WriterFaults(parts.group(1), Integer.parseInt(parts.group(2)), Integer.parseInt(parts.group(3)))
                : new WriterFaults(parts.group(1), 0, 0);
    }

    private boolean arrowBefore(int release) {
        return program.equals("parquet-cpp") || (program.equals("parquet-cpp-arrow") && major < release);
    }

    /** ARROW-12513: the nulls of a dictionary array went uncounted. */
    boolean undercountsNulls() {
        return arrowBefore(6);
    }

    boolean misstatesBounds(Node.Leaf leaf, Footer.Chunk chunk) {
        Type physical = leaf.element().type;
        boolean inBytes = physical == Type.BYTE_ARRAY || physical == Type.FIXED_LEN_BYTE_ARRAY;
        if (inBytes && leaf.type() instanceof DecimalType) {
            // PARQUET-1655 compared every byte as signed; parquet-go compares the first as unsigned.
            return arrowBefore(4) || program.contains("parquet-go");
        }
        // Until Arrow 11, the bounds of a dictionary array could be those of its first batch alone.
        return physical == Type.BYTE_ARRAY && chunk.dictionaryOnly() && arrowBefore(11);
    }

    /** PARQUET-246: a page's first value shares a prefix with the last one of the page before. */
    boolean carriesPrefixes() {
        return program.equals("parquet-mr") && (major < 1 || (major == 1 && minor < 8));
    }

    /**
     * An index of a list's pages is right only if each page starts a row. One page cannot show that its number is
     * right, so other programs' lists are read from their start.
     */
    boolean mayBreakRows() {
        return !WHOLE_ROWS_IN_PAGES.contains(program);
    }
}
