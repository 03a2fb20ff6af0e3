package io.parquetfileset.parquet;

import io.parquetfileset.schema.Names;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A field of a table whose files may call it otherwise. A list has one child, its element, and a map two.
 *
 * @param id what finds it where the file's fields have IDs; null if only names count
 * @param storedNames what finds it elsewhere, in lower case
 * @param variant whether it is one, even in a file that does not say so
 */
public record TableField(
        String name, @Nullable Integer id, Set<String> storedNames, boolean variant, List<TableField> children) {
    public static TableField root(List<TableField> columns) {
        return new TableField("", null, Set.of(), false, columns);
    }

    /** {@code storedId} is null for a stored field without one. */
    @Nullable
    TableField child(String storedName, @Nullable Integer storedId) {
        String folded = Names.fold(storedName);
        TableField found = null;
        for (TableField child : children) {
            boolean matches = (storedId != null && child.id != null)
                    ? storedId.equals(child.id)
                    : child.storedNames.contains(folded);
            found = matches && (found == null || child.name.equals(storedName)) ? child : found;
        }
        return found;
    }
}
