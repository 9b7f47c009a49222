// The stored form of a track event's args. After the form's byte come a length and the references, and then the
// TrackEvent fields that hold args, as they were on the wire.
// A reference is what an interned id stood for when the event was read: a byte with the table's field number in
// InternedData, the iid as a varint, and a text. They are in the order of the fields that use them.
#pragma once

// A number that TrackEvent does not use. It holds a text, as in a record: a TC_FRAME_FIELD for each frame, leaf first.
enum { TC_ARGS_FRAMES_FIELD = 14 };

// A place in native code: a frame, or the text of a reference into unsymbolized_source_locations.
enum { TC_FRAME_FIELD = 1, TC_CODE_NAME = 1, TC_CODE_MODULE, TC_CODE_ADDRESS };
