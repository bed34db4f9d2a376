#ifndef OL_SUPPORT_VERSION_H
#define OL_SUPPORT_VERSION_H

#define OL_VERSION "0.1.0"

#endif
