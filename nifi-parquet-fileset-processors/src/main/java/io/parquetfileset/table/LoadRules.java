package io.parquetfileset.table;

import io.parquetfileset.storage.Entry;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How a load treats what it finds.
 *
 * @param size the number of its parts; 0 where that is not known
 * @param waits whether nothing is published until it is whole, as where the size is known or its last part will tell it
 * @param marker a file to put in each partition afterwards
 */
public record LoadRules(
        String identifier,
        IfExists ifExists,
        int size,
        boolean waits,
        Duration keep,
        @Nullable String marker) {
    /** What happens where a partition has files from elsewhere. */
    public enum IfExists {
        OVERWRITE,
        FAIL,
        SKIP
    }

    /** Whether the load's rows go to a partition in this state. Fails where the load must. */
    public boolean admit(PartitionContents.State state, String location) {
        if (state.others().isEmpty()) {
            return true;
        }
        return switch (ifExists) {
            case SKIP -> false;
            case FAIL ->
                throw new LoadRefusedException(
                        "Partition [%s] already has [%s], which is not from load [%s]. Remove it, or choose another Write Mode."
                                .formatted(
                                        location,
                                        Entry.nameOf(state.others().getFirst().path()),
                                        identifier));
            case OVERWRITE -> {
                if (state.laterLoad() != null) {
                    throw new LoadRefusedException(
                            "Partition [%s] has the rows of load [%s], which began after load [%s]. To replace them, send all of it again with a new Load Identifier."
                                    .formatted(location, state.laterLoad(), identifier));
                }
                yield true;
            }
        };
    }
}
