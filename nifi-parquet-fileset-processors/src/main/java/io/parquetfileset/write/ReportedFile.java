package io.parquetfileset.write;

import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.table.FileChange;

/** A file that a commit added or removed, with where it is and what its path says. */
public record ReportedFile(FileChange file, String location, PathFacts facts) {}
