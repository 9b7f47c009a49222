// The stored form of an event's args: a length and the references, then the TrackEvent fields that hold args, as they
// were on the wire. No bytes at all mean no args.
// A reference is what an interned id stood for when the event was read: a byte with the table's field number in
// InternedData, the iid as a varint, and a text. They are in the order of the fields that use them.
#pragma once

// Numbers that TrackEvent does not use.
enum {
  // An object that is JSON text already.
  TC_ARGS_JSON_FIELD = 13,
  // A text, as in a record, that is a series of TC_FRAME_FIELD, from the leaf to the root.
  TC_ARGS_FRAMES_FIELD = 14,
};

// A place in native code: a frame, or the text of a reference into unsymbolized_source_locations.
enum { TC_FRAME_FIELD = 1, TC_CODE_NAME = 1, TC_CODE_MODULE, TC_CODE_ADDRESS };
