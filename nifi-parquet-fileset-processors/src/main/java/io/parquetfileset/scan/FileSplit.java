package io.parquetfileset.scan;

import io.parquetfileset.table.DataFile;
import io.parquetfileset.table.Inspected;

/** The row groups of one file that belong to one work unit. {@code endGroup} is -1 for all the rest of a file whose footer is unreadable. */
public record FileSplit(Inspected inspected, int firstGroup, int endGroup) {
    public DataFile file() {
        return inspected.file();
    }

    public boolean endsFile() {
        return endGroup < 0 || endGroup == inspected.groups().size();
    }

    public boolean wholeFile() {
        return firstGroup == 0 && endsFile();
    }

    /** A file without rows, as opposed to one that could not be read. */
    public boolean empty() {
        return inspected.error() == null && inspected.rows() == 0;
    }
}
