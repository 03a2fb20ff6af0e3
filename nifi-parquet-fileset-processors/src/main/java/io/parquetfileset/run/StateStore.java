package io.parquetfileset.run;

import io.parquetfileset.storage.Storage;
import java.io.IOException;
import java.util.Map;

/** Where a scheduled reader's state lasts across restarts and nodes. */
public interface StateStore {
    Map<String, String> load() throws IOException;

    void save(Map<String, String> state) throws IOException;

    /** Whether it is a cluster's, which holds only about a megabyte. */
    boolean isSmall();

    /** For a Tracking Directory. */
    Storage storageAt(String location);
}
