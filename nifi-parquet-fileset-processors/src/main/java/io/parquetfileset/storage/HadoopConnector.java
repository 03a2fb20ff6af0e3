package io.parquetfileset.storage;

import java.io.IOException;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.security.UserGroupInformation;

/** What differs between the stores that are reached through Hadoop's FileSystem. */
interface HadoopConnector {
    /** The user that every call runs as, logged in again if that is due. */
    UserGroupInformation user() throws IOException;

    /** A file system that nobody else has. Called as {@link #user}. */
    FileSystem open() throws IOException;

    /** What to check after a fault. */
    String remedy();
}
