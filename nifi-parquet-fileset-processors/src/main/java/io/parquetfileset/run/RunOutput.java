package io.parquetfileset.run;

import io.parquetfileset.scan.FileSplit;
import io.parquetfileset.scan.UnitScan;
import java.io.IOException;
import java.util.List;

/** Where a run's results go. What one step of a run sends here is committed as a whole, with the run's progress. */
public interface RunOutput {
    /**
     * One numbered result of a run.
     *
     * @param last whether no other will follow
     * @param splits those that gave its rows
     * @param naming whether it stands for one file, and so is named after it
     */
    record Fragment(
            String run, int index, boolean last, long rows, long bytesRead, List<FileSplit> splits, Naming naming) {}

    enum Naming {
        BY_RUN,
        BY_FILE,
        BY_EMPTY_FILE
    }

    /** Content that has been written, and is then either sent or discarded. */
    interface Draft {
        void send(Fragment fragment);

        void discard();
    }

    /** Writes the scan's rows. After an exception, nothing of them is left. */
    Draft rows(UnitScan scan) throws IOException;

    Draft empty();

    /** Whether a fault of {@link #rows} lies with the output, such as a full disk, and so with no file. */
    boolean isOwnFault(Exception fault);

    void sendUnit(UnitDocument unit, Fragment fragment);

    /** {@code unit} reads just that split again. */
    void fail(UnitDocument unit, FileSplit split, String reason);
}
