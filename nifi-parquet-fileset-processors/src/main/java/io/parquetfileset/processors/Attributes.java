package io.parquetfileset.processors;
/** The names of the attributes that the processors write. */
final class Attributes {
    static final String RECORD_COUNT = "record.count";
    static final String MIME_TYPE = "mime.type";
    static final String ERROR = "fileset.error";
    static final String SOURCE_DIRECTORY = "fileset.source.directory";
    static final String SOURCE_FILE = "fileset.source.file";
    static final String FILES_READ = "fileset.files.read";
    static final String FILES_FAILED = "fileset.files.failed";
    static final String BYTES_READ = "fileset.bytes.read";
    static final String DIRECTORY = "fileset.directory";
    static final String FILES_WRITTEN = "fileset.files.written";
    static final String PARTITIONS_WRITTEN = "fileset.partitions.written";
    static final String FILES_REMOVED = "fileset.files.removed";
    static final String WRITE = "fileset.write";
    static final String DELETION = "fileset.deletion";
    static final String LOAD_COMPLETE = "fileset.load.complete";
    static final String FRAGMENT_ID = "fragment.identifier";
    static final String FRAGMENT_INDEX = "fragment.index";
    static final String SPLIT_FROM = "segment.original.filename";
    static final String FRAGMENT_COUNT = "fragment.count";

    private Attributes() {}
}
